// Whether the first input is less than the second, with broadcasting.
#include "order.h"

TESTGEN_API testgen_status testgen_less(const testgen_call* call,
                                        const testgen_less_params* params) {
  using namespace testgen::reference;
  return StoreWhether(*call, *params, kBelow);
}
