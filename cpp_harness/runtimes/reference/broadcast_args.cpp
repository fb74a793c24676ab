// The shape to which two shapes broadcast. They are lined up at their last sizes.
#include "runs.h"

TESTGEN_API testgen_status testgen_broadcast_args(const testgen_call* call,
                                                  const testgen_broadcast_args_params*) {
  using namespace testgen::reference;
  const testgen_tensor &first = call->input, &second = call->input2;
  const int32_t rank = call->output.shape[0];
  for (int32_t axis = 0; axis < rank; ++axis) {
    const int32_t in_first = axis - (rank - first.shape[0]),
                  in_second = axis - (rank - second.shape[0]);
    if (in_first < 0 || (in_second >= 0 && IndexAt(first, in_first) == 1)) {
      CopyRun(*call, axis, second, in_second, 1);
    } else {
      CopyRun(*call, axis, first, in_first, 1);
    }
  }
  return TESTGEN_OK;
}
