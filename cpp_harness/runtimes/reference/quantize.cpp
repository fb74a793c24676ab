// From float32 to codes, by the case's formula.
#include "formulas.h"

TESTGEN_API testgen_status testgen_quantize(const testgen_call* call,
                                            const testgen_quantize_params* params) {
  using namespace testgen::reference;
  uint8_t* bytes = static_cast<uint8_t*>(call->result);
  for (size_t i = 0, count = testgen_elements(&call->input); i < count; ++i) {
    const size_t channel = ScaleIndex(call->input, *params, i);
    const int32_t code =
        Encode(*params, Element<float>(call->input, i), call->output.scale[channel],
               params->reciprocal[channel], call->output.zero_point[channel]);
    if (params->packed) {
      bytes[i / 2] = static_cast<uint8_t>(i % 2 ? bytes[i / 2] | code << 4 : code);
    } else {
      StoreCode(*call, i, code);
    }
  }
  return TESTGEN_OK;
}
