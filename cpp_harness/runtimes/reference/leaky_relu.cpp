// Leaky ReLU: x from zero up, and alpha * x below.
#include "output.h"

TESTGEN_API testgen_status testgen_leaky_relu(const testgen_call* call,
                                              const testgen_leaky_relu_params* params) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    if (IsFloat(*call)) {
      const float x = Element<float>(call->input, i);
      StoreFloat(*call, i, x >= 0 ? x : params->alpha * x);
      continue;
    }
    const int32_t x = Centred(call->input, i);
    // The multiplier below zero is that of alpha's magnitude.
    const int32_t sign = params->alpha < 0 ? -1 : 1;
    const int64_t y =
        x >= 0
            ? Requantize(x, params->above_multiplier, params->above_shift, call->rounding)
            : sign * Requantize(x, params->below_multiplier, params->below_shift, call->rounding);
    StoreSaturated(*call, i, y + ZeroPoint(call->output));
  }
  return TESTGEN_OK;
}
