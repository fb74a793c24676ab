// Each block of pixels becomes one pixel, with the channels of the block's pixels row by row.
#include "rearrange.h"

TESTGEN_API testgen_status testgen_space_to_depth(const testgen_call* call,
                                                  const testgen_space_to_depth_params* params) {
  const int32_t size = params->block_size, channels = call->input.shape[3];
  return testgen::reference::Rearrange(*call, [&](const int32_t* to, int32_t* from) {
    const int32_t pixel = to[3] / channels;
    from[0] = to[0];
    from[1] = to[1] * size + pixel / size;
    from[2] = to[2] * size + pixel % size;
    from[3] = to[3] % channels;
  });
}
