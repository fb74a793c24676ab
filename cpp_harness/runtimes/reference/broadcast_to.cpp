// Broadcasting: the shapes line up from the last axis, and an axis of size 1 repeats.
#include "rearrange.h"

TESTGEN_API testgen_status testgen_broadcast_to(const testgen_call* call,
                                                const testgen_broadcast_to_params*) {
  const int32_t added = call->output.rank - call->input.rank;
  return testgen::reference::Rearrange(*call, [&](const int32_t* to, int32_t* from) {
    for (int32_t axis = 0; axis < call->input.rank; ++axis) {
      from[axis] = call->input.shape[axis] == 1 ? 0 : to[added + axis];
    }
  });
}
