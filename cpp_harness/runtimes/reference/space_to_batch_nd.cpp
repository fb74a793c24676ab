// The pixels at each place in the padded input's blocks make a batch of their own.
#include "padding.h"

TESTGEN_API testgen_status testgen_space_to_batch_nd(
    const testgen_call* call, const testgen_space_to_batch_nd_params* params) {
  using namespace testgen::reference;
  const int32_t batch = call->input.shape[0], last = call->input.rank - 1;
  const auto locate = [&](const int32_t* to, int32_t* from) {
    int32_t place = to[0] / batch;
    for (int32_t axis = last - 1; axis > 0; --axis) {
      const int32_t size = params->block_shape[axis - 1], pad = params->paddings[2 * (axis - 1)];
      from[axis] = to[axis] * size + place % size - pad;
      place /= size;
    }
    from[0] = to[0] % batch;
    from[last] = to[last];
  };
  const int32_t zero = BitsOfZero(call->output);
  return Rearrange(*call, locate, &zero);
}
