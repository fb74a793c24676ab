// The larger of two inputs, with broadcasting.
#include "order.h"

TESTGEN_API testgen_status testgen_maximum(const testgen_call* call,
                                           const testgen_maximum_params*) {
  using namespace testgen::reference;
  return StoreFirstWhere(*call, kAbove);
}
