// Average pooling by its definition. Padding is not counted, and ties go away from zero.
#include "output.h"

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
    if (IsFloat(*call)) {
      StoreClampedFloat(*call, *params, index, real_sum / static_cast<float>(count));
    } else {
      StoreClampedCode(*call, *params, index, (2 * sum + (sum < 0 ? -count : count)) / (2 * count));
    }
  });
  return TESTGEN_OK;
}
