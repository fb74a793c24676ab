// L2 pooling by its definition. Padding is not counted.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_l2_pool_2d(const testgen_call* call,
                                              const testgen_l2_pool_2d_params* params) {
  using namespace testgen::reference;
  const int32_t undilated[] = {1, 1};
  ForEachPixel(call->output, [&](size_t index, const Pixel& at) {
    float squares = 0, count = 0;
    ForEachTap(call->input, at, params->kernel, params->stride, undilated, params->pads,
               [&](int32_t pixel, int32_t) {
                 const float value = Element<float>(call->input, pixel + at.channel);
                 squares += value * value;
                 count += 1;
               });
    StoreClampedFloat(*call, *params, index, sqrtf(squares / count));
  });
  return TESTGEN_OK;
}
