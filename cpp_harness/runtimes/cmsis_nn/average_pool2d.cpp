#include "floats.h"

TESTGEN_API testgen_status testgen_average_pool2d(const testgen_call* call,
                                                  const testgen_average_pool2d_params* params) {
  using namespace testgen::cmsis;
  TESTGEN_RETURN_IF_FLOAT(PoolFloats, *call, *params, true)
  const int32_t width = call->output.shape[2], channels = call->input.shape[3];
  if (call->input.dtype == TESTGEN_INT16) {
    return Pool<int16_t>(arm_avgpool_s16, *call, *params,
                         arm_avgpool_s16_get_buffer_size(width, channels));
  }
  return Pool<int8_t>(arm_avgpool_s8, *call, *params,
                      arm_avgpool_s8_get_buffer_size(width, channels));
}
