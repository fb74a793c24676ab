#include "calls.h"

TESTGEN_API testgen_status testgen_fully_connected(const testgen_call* call,
                                                   const testgen_fully_connected_params* params) {
  using namespace testgen::esp;
  const uint16_t filters = Short(call->filter.shape[0]), depth = Short(call->filter.shape[1]);
  const int32_t input_offset = -call->input.zero_point[0],
                filter_offset = -call->filter.zero_point[0];
  const int32_t output_offset = call->output.zero_point[0], low = params->clamp[0],
                high = params->clamp[1];
  return ForEach(Count(call->input) / depth, *call, [&](const int8_t* row, int8_t* result) {
    if (call->filter.scale_count > 1) {
      esp_nn_fully_connected_per_ch_s8(row, input_offset, depth, Codes(call->filter), filter_offset,
                                       Bias(*call), result, filters, output_offset, params->shift,
                                       params->multiplier, low, high);
    } else {
      esp_nn_fully_connected_s8(row, input_offset, depth, Codes(call->filter), filter_offset,
                                Bias(*call), result, filters, output_offset, params->shift[0],
                                params->multiplier[0], low, high);
    }
  });
}
