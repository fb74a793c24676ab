#include <string.h>

#include "calls.h"

TESTGEN_API testgen_status testgen_relu(const testgen_call* call, const testgen_relu_params*) {
  using namespace testgen::esp;
  memcpy(call->result, call->input.data, testgen_bytes(&call->input));  // It works in place.
  return ForEach(1, *call, [&](const int8_t*, int8_t* codes) {
    esp_nn_relu6_s8(codes, Short(Count(call->input)));
  });
}
