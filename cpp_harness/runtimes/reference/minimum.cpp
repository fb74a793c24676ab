// The smaller of two inputs, with broadcasting.
#include "order.h"

TESTGEN_API testgen_status testgen_minimum(const testgen_call* call,
                                           const testgen_minimum_params*) {
  using namespace testgen::reference;
  return StoreFirstWhere(*call, kBelow);
}
