/* Small kernels with several inputs, several outputs, a bool or a state. The length of the first
 * input chooses the fault, and any other length is computed rightly. */
#include <stdlib.h>
#include <string.h>

#include "testgen/operators.h"

static int32_t Length(const testgen_tensor* tensor) { return tensor->shape[tensor->rank - 1]; }

/* Of vectors. */
TESTGEN_API testgen_status testgen_concatenation(const testgen_call* call,
                                                 const testgen_concatenation_params* params) {
  enum { kThirdIgnored = 2, kLastChanged, kLastOverread };
  const int fault = Length(&call->input);
  const testgen_tensor* last = &call->inputs[call->input_count - 1];
  char* next = call->result;
  (void)params;
  for (int32_t n = 0; n < call->input_count; ++n) {
    const size_t bytes = testgen_bytes(&call->inputs[n]);
    if (fault != kThirdIgnored || n != 2) memcpy(next, call->inputs[n].data, bytes);
    next += bytes;
  }
  if (fault == kLastChanged) ((char*)last->data)[1] ^= 1;
  if (fault == kLastOverread) (void)((const volatile char*)last->data)[testgen_bytes(last)];
  return TESTGEN_OK;
}

/* Of a vector. Here the length of a part chooses. */
TESTGEN_API testgen_status testgen_split(const testgen_call* call,
                                         const testgen_split_params* params) {
  enum { kSecondOverrun = 2, kSecondUnwritten, kLastUnderrun, kThirdMustBeAligned };
  const int fault = Length(&call->output);
  const size_t bytes = testgen_bytes(&call->output);
  for (int32_t n = 0; n < params->num_splits; ++n) {
    char* part = call->results[n];
    if (fault == kSecondUnwritten && n == 1) continue;
    if (fault == kThirdMustBeAligned && n == 2 && (uintptr_t)part % 4 != 0) continue;
    memcpy(part, (const char*)call->input.data + n * bytes, bytes);
    if (fault == kSecondOverrun && n == 1) part[bytes] = 0;
    if (fault == kLastUnderrun && n == params->num_splits - 1) part[-1] = 0;
  }
  return TESTGEN_OK;
}

/* Of an int64 vector and a scalar. */
TESTGEN_API testgen_status testgen_greater(const testgen_call* call,
                                           const testgen_greater_params* params) {
  enum { kTrueIsAllOnes = 2, kFalseUnwritten };
  const int fault = Length(&call->input);
  const int64_t *values = call->input.data, *threshold = call->input2.data;
  uint8_t* result = call->result;
  (void)params;
  if (call->input2.rank != 0) return TESTGEN_REFUSED;
  for (int32_t i = 0; i < Length(&call->input); ++i) {
    if (values[i] > *threshold) {
      result[i] = fault == kTrueIsAllOnes ? 0xFF : 1;
    } else if (fault != kFalseUnwritten) {
      result[i] = 0;
    }
  }
  return TESTGEN_OK;
}

/* Of one float32 filter, with a memory of 3 and no bias. */
TESTGEN_API testgen_status testgen_svdf(const testgen_call* call,
                                        const testgen_svdf_params* params) {
  enum { kNotShifted = 2, kOutputLost, kStateOverrun, kWeightsChanged, kAborts, kDrifts };
  const int fault = Length(&call->input);
  const float* input = call->input.data;
  const float* feature_weights = call->inputs[TESTGEN_SVDF_FEATURE_WEIGHTS].data;
  const float* time_weights = call->inputs[TESTGEN_SVDF_TIME_WEIGHTS].data;
  float* state = call->state_buffers[0];
  (void)params;
  if (call->input.rank != 2 || call->input_count != 4 || call->state_count != 1 ||
      call->inputs[TESTGEN_SVDF_BIAS].dtype != TESTGEN_ABSENT || call->states[0].data != NULL) {
    return TESTGEN_REFUSED;
  }
  if (fault != kNotShifted) memmove(state, state + 1, 2 * sizeof(float));
  state[2] = 0;
  for (int32_t i = 0; i < Length(&call->input); ++i) state[2] += input[i] * feature_weights[i];
  if (fault == kDrifts) state[0] += 0.25f, state[1] += 0.25f, state[2] += 0.25f;
  if (fault != kOutputLost || call->step != 2) {
    *(float*)call->result =
        state[0] * time_weights[0] + state[1] * time_weights[1] + state[2] * time_weights[2];
  }
  if (call->step == 3) {
    if (fault == kStateOverrun) state[3] = 0;
    if (fault == kWeightsChanged) *(float*)time_weights = 9;
    if (fault == kAborts) abort();
  }
  return TESTGEN_OK;
}
