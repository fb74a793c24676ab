#include "calls.h"

TESTGEN_API testgen_status testgen_mean(const testgen_call* call,
                                        const testgen_mean_params* params) {
  using namespace testgen::esp;
  // The axes are neighbours. Those before them are the batch, and those after them the channels.
  const int32_t first = params->axes[0], last = params->axes[params->axis_count - 1];
  int32_t batch = 1, width = 1, channels = 1;
  for (int32_t axis = 0; axis < call->input.rank; ++axis) {
    if (axis != first)
      (axis < first ? batch : axis <= last ? width : channels) *= call->input.shape[axis];
  }
  return ForEach(batch, *call, [&](const int8_t* image, int8_t* result) {
    esp_nn_mean_nhwc_s8(image, result, call->input.shape[first], width, channels,
                        call->input.zero_point[0], call->output.zero_point[0], params->multiplier,
                        params->shift);
  });
}
