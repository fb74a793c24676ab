// Padding with a mirror image of the values next to each edge.
#include "rearrange.h"

TESTGEN_API testgen_status testgen_mirror_pad(const testgen_call* call,
                                              const testgen_mirror_pad_params* params) {
  // A symmetric mirror stands half a position outside the edge, and a reflecting one on it.
  const int32_t outside = params->mode == TESTGEN_MIRROR_PAD_MODE_SYMMETRIC;
  return testgen::reference::Rearrange(*call, [&](const int32_t* to, int32_t* from) {
    for (int32_t axis = 0; axis < call->input.rank; ++axis) {
      const int32_t at = to[axis] - params->paddings[2 * axis], last = call->input.shape[axis] - 1;
      from[axis] = at < 0 ? -at - outside : at > last ? 2 * last + outside - at : at;
    }
  });
}
