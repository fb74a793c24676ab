// Kernels with several inputs or outputs, a bool output or a state. -DBUG=<name> picks a fault.
// Each wraps the reference kernel, and spoils what goes in or what comes out.
#include <string.h>

#include "testgen/operators.h"

#define testgen_concatenation RightConcatenation
#define testgen_split RightSplit
#define testgen_greater RightGreater
#define testgen_leaky_relu RightLeakyRelu
#define testgen_svdf RightSvdf
#include "../../cpp_harness/runtimes/reference/concatenation.cpp"
#include "../../cpp_harness/runtimes/reference/greater.cpp"
#include "../../cpp_harness/runtimes/reference/leaky_relu.cpp"
#include "../../cpp_harness/runtimes/reference/split.cpp"
#include "../../cpp_harness/runtimes/reference/svdf.cpp"
#undef testgen_concatenation
#undef testgen_split
#undef testgen_greater
#undef testgen_leaky_relu
#undef testgen_svdf

enum Bug {
  NONE,
  THIRD_INPUT_MISPLACED,
  LAST_OF_FOUR_OUTPUTS_REPEATS,
  STORE_PAST_LAST_OUTPUT,
  EQUAL_IS_GREATER,
  TRUE_IS_255,
  SIGN_OF_ALPHA_LOST,
  OLDEST_CELL_KEPT,
  STATE_FORGOTTEN,
  OUTPUT_LOST_FROM_THIRD_STEP,
};
static const Bug kBug = BUG;

TESTGEN_API testgen_status testgen_concatenation(const testgen_call* call,
                                                 const testgen_concatenation_params* params) {
  testgen_tensor inputs[10];
  memcpy(inputs, call->inputs, sizeof inputs[0] * static_cast<size_t>(call->input_count));
  if (kBug == THIRD_INPUT_MISPLACED && call->input_count > 2) {
    inputs[1] = call->inputs[2];
    inputs[2] = call->inputs[1];
  }
  testgen_call changed = *call;
  changed.inputs = inputs;
  return RightConcatenation(&changed, params);
}

TESTGEN_API testgen_status testgen_split(const testgen_call* call,
                                         const testgen_split_params* params) {
  const testgen_status status = RightSplit(call, params);
  const int32_t last = call->output_count - 1;
  const size_t bytes = testgen_bytes(&call->outputs[last]);
  if (kBug == LAST_OF_FOUR_OUTPUTS_REPEATS && last >= 3) {
    memcpy(call->results[last], call->results[0], bytes);
  }
  if (kBug == STORE_PAST_LAST_OUTPUT && last >= 1)
    static_cast<char*>(call->results[last])[bytes] = 1;
  return status;
}

TESTGEN_API testgen_status testgen_greater(const testgen_call* call,
                                           const testgen_greater_params* params) {
  testgen_call changed = *call;
  testgen_greater_params swapped = *params;
  if (kBug == EQUAL_IS_GREATER) {  // a >= b is !(b > a).
    changed.input = call->input2;
    changed.input2 = call->input;
    swapped.input_multiplier = params->input2_multiplier;
    swapped.input_shift = params->input2_shift;
    swapped.input2_multiplier = params->input_multiplier;
    swapped.input2_shift = params->input_shift;
  }
  const testgen_status status = RightGreater(&changed, &swapped);
  uint8_t* result = static_cast<uint8_t*>(call->result);
  for (size_t i = 0; i < testgen_elements(&call->output); ++i) {
    if (kBug == EQUAL_IS_GREATER) result[i] = !result[i];
    if (kBug == TRUE_IS_255 && result[i]) result[i] = 255;
  }
  return status;
}

TESTGEN_API testgen_status testgen_leaky_relu(const testgen_call* call,
                                              const testgen_leaky_relu_params* params) {
  testgen_leaky_relu_params changed = *params;
  if (kBug == SIGN_OF_ALPHA_LOST && changed.alpha < 0) changed.alpha = -changed.alpha;
  return RightLeakyRelu(call, &changed);
}

TESTGEN_API testgen_status testgen_svdf(const testgen_call* call,
                                        const testgen_svdf_params* params) {
  const testgen_tensor& state = call->states[0];
  const size_t cells = testgen_elements(&state), width = testgen_bytes(&state) / cells;
  const size_t memory = static_cast<size_t>(call->inputs[TESTGEN_SVDF_TIME_WEIGHTS].shape[1]);
  char* bytes = static_cast<char*>(call->state_buffers[0]);
  for (size_t cell = 0; cell < cells; ++cell) {
    // The shift then moves the oldest cell onto itself.
    if (kBug == OLDEST_CELL_KEPT && memory > 2 && cell % memory == 1) {
      memcpy(bytes + cell * width, bytes + (cell - 1) * width, width);
    }
    if (kBug == STATE_FORGOTTEN) {
      memset(bytes + cell * width, width == 1 ? state.zero_point[0] : 0, width);
    }
  }
  const testgen_status status = RightSvdf(call, params);
  if (kBug == OUTPUT_LOST_FROM_THIRD_STEP && call->step >= 2) {
    memset(call->result, 0, testgen_bytes(&call->output));
  }
  return status;
}
