#include "calls.h"

TESTGEN_API testgen_status testgen_add(const testgen_call* call, const testgen_add_params* params) {
  using namespace testgen::esp;
  return ForEach(1, *call, [&](const int8_t* first, int8_t* result) {
    esp_nn_add_elementwise_s8(
        first, Codes(call->input2), -call->input.zero_point[0], -call->input2.zero_point[0],
        params->input_multiplier, params->input2_multiplier, params->input_shift,
        params->input2_shift, params->left_shift, result, call->output.zero_point[0],
        params->multiplier, params->shift, params->clamp[0], params->clamp[1], Count(call->output));
  });
}
