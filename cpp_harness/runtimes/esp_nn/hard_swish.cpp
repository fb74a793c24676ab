#include "calls.h"

TESTGEN_API testgen_status testgen_hard_swish(const testgen_call* call,
                                              const testgen_hard_swish_params* params) {
  using namespace testgen::esp;
  const auto narrow = [](int32_t value) { return static_cast<int16_t>(value); };
  esp_nn_set_hard_swish_scratch_buf(Scratch(esp_nn_get_hard_swish_scratch_size()));
  return ForEach(1, *call, [&](const int8_t* input, int8_t* result) {
    esp_nn_hard_swish_s8(input, result, Count(call->input), narrow(call->input.zero_point[0]),
                         narrow(params->output_multiplier), narrow(params->gate_multiplier),
                         params->gate_shift, params->output_shift,
                         narrow(call->output.zero_point[0]));
  });
}
