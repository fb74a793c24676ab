// The position of the first smallest value along an axis.
#include "extreme.h"

TESTGEN_API testgen_status testgen_arg_min(const testgen_call* call,
                                           const testgen_arg_min_params* params) {
  using namespace testgen::reference;
  return StorePositions(kSmallest, *call, params->axis);
}
