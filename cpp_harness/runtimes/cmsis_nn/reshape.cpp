#include "calls.h"

TESTGEN_API testgen_status testgen_reshape(const testgen_call* call,
                                           const testgen_reshape_params*) {
  using namespace testgen::cmsis;
  return Run([&]() -> arm_cmsis_nn_status {
    arm_reshape_s8(Data<int8_t>(call->input), static_cast<int8_t*>(call->result),
                   Count(call->input));
    return ARM_CMSIS_NN_SUCCESS;
  });
}
