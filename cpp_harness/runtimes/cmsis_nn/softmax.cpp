#include "floats.h"
#include "testgen/tables.h"

TESTGEN_API testgen_status testgen_softmax(const testgen_call* call,
                                           const testgen_softmax_params* params) {
  using namespace testgen::cmsis;
  const int32_t length = call->input.shape[call->input.rank - 1],
                rows = Count(call->input) / length;
  if (call->input.dtype == TESTGEN_FLOAT32) {
    return TESTGEN_IN_FLOAT32(Run([&] {
      return arm_softmax_f32(Data<float>(call->input), rows, length,
                             static_cast<float*>(call->result));
    }));
  }
  const cmsis_nn_softmax_lut_s16 tables = {testgen_exp_table, testgen_reciprocal_table};
  return Run([&]() -> arm_cmsis_nn_status {
    if (call->input.dtype == TESTGEN_INT16) {
      return arm_softmax_s16(Data<int16_t>(call->input), rows, length, params->multiplier,
                             params->shift, &tables, static_cast<int16_t*>(call->result));
    }
    if (call->output.dtype == TESTGEN_INT16) {
      arm_softmax_s8_s16(Data<int8_t>(call->input), rows, length, params->multiplier, params->shift,
                         params->diff_min, static_cast<int16_t*>(call->result));
      return ARM_CMSIS_NN_SUCCESS;
    }
    arm_softmax_s8(Data<int8_t>(call->input), rows, length, params->multiplier, params->shift,
                   params->diff_min, static_cast<int8_t*>(call->result));
    return ARM_CMSIS_NN_SUCCESS;
  });
}
