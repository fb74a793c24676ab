// Whether the first input is greater than the second, with broadcasting.
#include "order.h"

TESTGEN_API testgen_status testgen_greater(const testgen_call* call,
                                           const testgen_greater_params* params) {
  using namespace testgen::reference;
  return StoreWhether(*call, *params, kAbove);
}
