// The position of the first largest value along an axis.
#include "extreme.h"

TESTGEN_API testgen_status testgen_arg_max(const testgen_call* call,
                                           const testgen_arg_max_params* params) {
  using namespace testgen::reference;
  return StorePositions(kLargest, *call, params->axis);
}
