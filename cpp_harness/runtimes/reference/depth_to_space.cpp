// Each pixel's channels are spread over a block of pixels, row by row.
#include "rearrange.h"

TESTGEN_API testgen_status testgen_depth_to_space(const testgen_call* call,
                                                  const testgen_depth_to_space_params* params) {
  const int32_t size = params->block_size, channels = call->output.shape[3];
  return testgen::reference::Rearrange(*call, [&](const int32_t* to, int32_t* from) {
    const int32_t pixel = to[1] % size * size + to[2] % size;
    from[0] = to[0];
    from[1] = to[1] / size;
    from[2] = to[2] / size;
    from[3] = pixel * channels + to[3];
  });
}
