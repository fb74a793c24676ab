// Whether the first input differs from the second, with broadcasting.
#include "order.h"

TESTGEN_API testgen_status testgen_not_equal(const testgen_call* call,
                                             const testgen_not_equal_params* params) {
  using namespace testgen::reference;
  return StoreWhether(*call, *params, kBelow | kAbove | kUnordered);
}
