// Max pooling by its definition.
#include "output.h"

TESTGEN_API testgen_status testgen_max_pool2d(const testgen_call* call,
                                              const testgen_max_pool2d_params* params) {
  using namespace testgen::reference;
  const int32_t undilated[] = {1, 1};
  ForEachPixel(call->output, [&](size_t index, const Pixel& at) {
    float largest = -3.4028235e38f;  // A float holds every code exactly.
    ForEachTap(call->input, at, params->kernel, params->stride, undilated, params->pads,
               [&](int32_t pixel, int32_t) {
                 const size_t tap = pixel + at.channel;
                 const float value = IsFloat(*call) ? Element<float>(call->input, tap)
                                                    : static_cast<float>(Code(call->input, tap));
                 if (value > largest) largest = value;
               });
    if (IsFloat(*call)) {
      StoreClampedFloat(*call, *params, index, largest);
    } else {
      StoreClampedCode(*call, *params, index, static_cast<int32_t>(largest));
    }
  });
  return TESTGEN_OK;
}
