// Its integer kernels work in place.
#include <string.h>

#include "floats.h"

TESTGEN_API testgen_status testgen_relu(const testgen_call* call,
                                        const testgen_relu_params* params) {
  using namespace testgen::cmsis;
  TESTGEN_RETURN_IF_FLOAT(
      ActivateFloats, *call,
      params->activation == TESTGEN_ACTIVATION_RELU6 ? ARM_NN_FLT_ACT_RELU6 : ARM_NN_FLT_ACT_RELU)
  const uint16_t count = static_cast<uint16_t>(Count(call->input));
  memcpy(call->result, call->input.data, testgen_bytes(&call->input));
  return Run([&]() -> arm_cmsis_nn_status {
    if (call->input.dtype == TESTGEN_INT16) {
      arm_relu_q15(static_cast<int16_t*>(call->result), count);
    } else if (params->activation == TESTGEN_ACTIVATION_RELU6) {
      arm_relu6_s8(static_cast<int8_t*>(call->result), count);
    } else {
      arm_relu_q7(static_cast<int8_t*>(call->result), count);
    }
    return ARM_CMSIS_NN_SUCCESS;
  });
}
