// From codes to float32, by the case's formula.
#include "formulas.h"

TESTGEN_API testgen_status testgen_dequantize(const testgen_call* call,
                                              const testgen_dequantize_params* params) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    const size_t channel = ScaleIndex(call->output, *params, i);
    const int32_t code =
        params->packed ? Code(call->input, i / 2) >> (i % 2 * 4) & 15 : Code(call->input, i);
    StoreFloat(*call, i,
               Decode(*params, code, channel, call->input.scale[channel],
                      call->input.zero_point[channel]));
  }
  return TESTGEN_OK;
}
