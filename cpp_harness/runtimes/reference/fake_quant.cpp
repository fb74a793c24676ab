// From float32 to codes and back, by the case's formulas.
#include "formulas.h"

TESTGEN_API testgen_status testgen_fake_quant(const testgen_call* call,
                                              const testgen_fake_quant_params* params) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    const size_t channel = ScaleIndex(call->input, *params, i);
    const float scale = params->scale[channel];
    const int32_t zero_point = params->zero_point[channel];
    const int32_t code = Encode(*params, Element<float>(call->input, i), scale,
                                params->reciprocal[channel], zero_point);
    StoreFloat(*call, i, Decode(*params, code, channel, scale, zero_point));
  }
  return TESTGEN_OK;
}
