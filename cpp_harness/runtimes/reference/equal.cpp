// Whether the first input equals the second, with broadcasting.
#include "order.h"

TESTGEN_API testgen_status testgen_equal(const testgen_call* call,
                                         const testgen_equal_params* params) {
  using namespace testgen::reference;
  return StoreWhether(*call, *params, kSame);
}
