// Parametric ReLU: x from zero up, and alpha * x below. Alpha is the second of call->inputs.
#include "broadcast.h"

TESTGEN_API testgen_status testgen_prelu(const testgen_call* call,
                                         const testgen_prelu_params* params) {
  using namespace testgen::reference;
  const testgen_tensor& alpha = call->inputs[1];
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    const size_t slope = BroadcastIndex(alpha, call->output, i);
    if (IsFloat(*call)) {
      const float x = Element<float>(call->input, i);
      StoreFloat(*call, i, x < 0 ? x * Element<float>(alpha, slope) : x);
      continue;
    }
    const int32_t x = Centred(call->input, i);
    const int64_t y =
        x < 0 ? Requantize(x * Centred(alpha, slope), params->below_multiplier, params->below_shift,
                           call->rounding)
              : Requantize(x, params->above_multiplier, params->above_shift, call->rounding);
    StoreSaturated(*call, i, y + ZeroPoint(call->output));
  }
  return TESTGEN_OK;
}
