// Calls CMSIS-NN's convolution wrappers, which choose among its kernels.
#include "calls.h"

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  using namespace testgen::cmsis;
  const auto conv = WithOffsets<cmsis_nn_conv_params>(*call, *params);
  if (call->input.dtype == TESTGEN_INT16) {
    const cmsis_nn_bias_data bias = {call->bias.data, call->rounding != TESTGEN_ROUNDING_REDUCED};
    return Convolve<int16_t>(arm_convolve_wrapper_s16_get_buffer_size, arm_convolve_wrapper_s16,
                             *call, *params, conv, &bias);
  }
  if (call->filter.dtype == TESTGEN_INT4) {
    return Convolve<int8_t>(arm_convolve_wrapper_s4_get_buffer_size, arm_convolve_wrapper_s4, *call,
                            *params, conv, Data<int32_t>(call->bias));
  }
  return Convolve<int8_t>(arm_convolve_wrapper_s8_get_buffer_size, arm_convolve_wrapper_s8, *call,
                          *params, conv, Data<int32_t>(call->bias));
}
