// Whether the first input is at most the second, with broadcasting.
#include "order.h"

TESTGEN_API testgen_status testgen_less_equal(const testgen_call* call,
                                              const testgen_less_equal_params* params) {
  using namespace testgen::reference;
  return StoreWhether(*call, *params, kBelow | kSame);
}
