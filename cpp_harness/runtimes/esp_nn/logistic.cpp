#include "calls.h"

TESTGEN_API testgen_status testgen_logistic(const testgen_call* call,
                                            const testgen_logistic_params*) {
  using namespace testgen::esp;
  int8_t* table = static_cast<int8_t*>(Scratch(esp_nn_get_logistic_s8_scratch_size()));
  esp_nn_logistic_s8_prepare(table, call->input.zero_point[0], call->input.scale[0]);
  return ForEach(1, *call, [&](const int8_t* input, int8_t* result) {
    esp_nn_logistic_s8(input, result, Count(call->input), table);
  });
}
