// The exponential linear unit: x from zero up, and exp(x) - 1 below.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_elu(const testgen_call* call, const testgen_elu_params*) {
  using namespace testgen::reference;
  const auto elu = [](float x) { return x < 0 ? expf(x) - 1 : x; };
  if (IsFloat(*call)) return MapFloats(*call, elu);
  const float inverse = 1 / call->output.scale[0];
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    const float x = call->input.scale[0] * static_cast<float>(Centred(call->input, i));
    const float steps = Clamp(roundf(elu(x) * inverse), -256.0f, 256.0f);
    StoreSaturated(*call, i, static_cast<int32_t>(steps) + ZeroPoint(call->output));
  }
  return TESTGEN_OK;
}
