// Whether the first input is at least the second, with broadcasting.
#include "order.h"

TESTGEN_API testgen_status testgen_greater_equal(const testgen_call* call,
                                                 const testgen_greater_equal_params* params) {
  using namespace testgen::reference;
  return StoreWhether(*call, *params, kAbove | kSame);
}
