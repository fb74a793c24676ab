// The input's sizes.
#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_shape(const testgen_call* call, const testgen_shape_params*) {
  int32_t* sizes = static_cast<int32_t*>(call->result);
  for (int32_t axis = 0; axis < call->input.rank; ++axis) sizes[axis] = call->input.shape[axis];
  return TESTGEN_OK;
}
