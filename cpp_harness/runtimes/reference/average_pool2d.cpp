// Average pooling by its definition. Ties go away from zero.
#include "output.h"

namespace testgen {
namespace reference {

// How much of a window lies in the image or its pads. In ceil mode, the last one may overhang.
inline int32_t CountedTaps(const testgen_call& call, const testgen_average_pool2d_params& params,
                           int axis, int32_t position) {
  const int32_t padded =
      params.pads[2 * axis] + call.input.shape[1 + axis] + params.pads[2 * axis + 1];
  const int32_t remaining = padded - position * params.stride[axis];
  return remaining < params.kernel[axis] ? remaining : params.kernel[axis];
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_average_pool2d(const testgen_call* call,
                                                  const testgen_average_pool2d_params* params) {
  using namespace testgen::reference;
  const int32_t undilated[] = {1, 1};
  ForEachPixel(call->output, [&](size_t index, const Pixel& at) {
    float real_sum = 0;
    int64_t sum = 0;
    int32_t count = 0;
    ForEachTap(call->input, at, params->kernel, params->stride, undilated, params->pads,
               [&](int32_t pixel, int32_t) {
                 ++count;
                 if (IsFloat(*call)) {
                   real_sum += Element<float>(call->input, pixel + at.channel);
                 } else {
                   sum += Code(call->input, pixel + at.channel);
                 }
               });
    if (params->count_padding) {
      const int32_t all =
          CountedTaps(*call, *params, 0, at.row) * CountedTaps(*call, *params, 1, at.column);
      if (!IsFloat(*call)) sum += (all - count) * ZeroPoint(call->input);
      count = all;
    }
    if (IsFloat(*call)) {
      StoreClampedFloat(*call, *params, index, real_sum / static_cast<float>(count));
    } else {
      StoreClampedCode(*call, *params, index, (2 * sum + (sum < 0 ? -count : count)) / (2 * count));
    }
  });
  return TESTGEN_OK;
}
