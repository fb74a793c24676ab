// The mean over some axes. For integers, the multiplier includes the division.
#include "output.h"

namespace testgen {
namespace reference {

// The offset of the element at `position`, counting along only the axes whose bits are set.
inline size_t OffsetAlong(const testgen_tensor& tensor, uint32_t axes, size_t position) {
  size_t offset = 0, stride = 1;
  for (int32_t axis = tensor.rank - 1; axis >= 0; stride *= tensor.shape[axis--]) {
    if (!(axes >> axis & 1)) continue;
    offset += position % tensor.shape[axis] * stride;
    position /= tensor.shape[axis];
  }
  return offset;
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_mean(const testgen_call* call,
                                        const testgen_mean_params* params) {
  using namespace testgen::reference;
  const testgen_tensor& input = call->input;
  uint32_t reduced = 0;
  for (int32_t i = 0; i < params->axis_count; ++i) reduced |= 1u << params->axes[i];
  const size_t outputs = testgen_elements(&call->output),
               count = testgen_elements(&input) / outputs;
  for (size_t index = 0; index < outputs; ++index) {
    const size_t first = OffsetAlong(input, ~reduced, index);
    float real_sum = 0;
    int64_t sum = 0;
    for (size_t step = 0; step < count; ++step) {
      const size_t at = first + OffsetAlong(input, reduced, step);
      if (IsFloat(*call)) {
        real_sum += Element<float>(input, at);
      } else {
        sum += Centred(input, at);
      }
    }
    if (IsFloat(*call)) {
      StoreFloat(*call, index, real_sum / static_cast<float>(count));
    } else {
      StoreSaturated(*call, index, Scaled(*call, *params, sum));
    }
  }
  return TESTGEN_OK;
}
