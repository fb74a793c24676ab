// Reverses the order of the positions along some axes.
#include "rearrange.h"

TESTGEN_API testgen_status testgen_reverse_v2(const testgen_call* call,
                                              const testgen_reverse_v2_params* params) {
  return testgen::reference::Rearrange(*call, [&](const int32_t* to, int32_t* from) {
    for (int32_t axis = 0; axis < call->input.rank; ++axis) from[axis] = to[axis];
    for (int32_t n = 0; n < params->axis_count; ++n) {
      const int32_t axis = params->axes[n];
      from[axis] = call->input.shape[axis] - 1 - to[axis];
    }
  });
}
