#include "calls.h"

TESTGEN_API testgen_status testgen_mul(const testgen_call* call, const testgen_mul_params* params) {
  using namespace testgen::esp;
  const int32_t count = Count(call->output), channels = Count(call->input2);
  const int32_t offset = -call->input.zero_point[0], offset2 = -call->input2.zero_point[0];
  const int32_t output_offset = call->output.zero_point[0], low = params->clamp[0],
                high = params->clamp[1];
  return ForEach(1, *call, [&](const int8_t* first, int8_t* result) {
    if (channels == count) {
      esp_nn_mul_elementwise_s8(first, Codes(call->input2), offset, offset2, result, output_offset,
                                params->multiplier, params->shift, low, high, count);
    } else {
      esp_nn_mul_broadcast_channel_s8(first, Codes(call->input2), offset, offset2, result,
                                      output_offset, params->multiplier, params->shift, low, high,
                                      count / channels, channels);
    }
  });
}
