// Each place in the uncropped output's blocks has its pixels from a batch of its own.
#include "rearrange.h"

TESTGEN_API testgen_status testgen_batch_to_space_nd(
    const testgen_call* call, const testgen_batch_to_space_nd_params* params) {
  const int32_t batch = call->output.shape[0], last = call->input.rank - 1;
  return testgen::reference::Rearrange(*call, [&](const int32_t* to, int32_t* from) {
    int32_t place = 0;
    for (int32_t axis = 1; axis < last; ++axis) {
      const int32_t size = params->block_shape[axis - 1];
      const int32_t uncropped = to[axis] + params->crops[2 * (axis - 1)];
      from[axis] = uncropped / size;
      place = place * size + uncropped % size;
    }
    from[0] = place * batch + to[0];
    from[last] = to[last];
  });
}
