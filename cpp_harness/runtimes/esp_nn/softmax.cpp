#include "calls.h"

TESTGEN_API testgen_status testgen_softmax(const testgen_call* call,
                                           const testgen_softmax_params* params) {
  using namespace testgen::esp;
  const int32_t length = call->input.shape[call->input.rank - 1],
                rows = Count(call->input) / length;
  esp_nn_set_softmax_scratch_buf(Scratch(esp_nn_get_softmax_scratch_size(length, rows)));
  return ForEach(1, *call, [&](const int8_t* input, int8_t* result) {
    esp_nn_softmax_s8(input, rows, length, params->multiplier, params->shift, params->diff_min,
                      result);
  });
}
