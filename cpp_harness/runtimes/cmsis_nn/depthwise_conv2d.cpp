// Calls CMSIS-NN's depthwise wrappers, which choose among its kernels.
#include "calls.h"

TESTGEN_API testgen_status testgen_depthwise_conv2d(const testgen_call* call,
                                                    const testgen_depthwise_conv2d_params* params) {
  using namespace testgen::cmsis;
  auto conv = WithOffsets<cmsis_nn_dw_conv_params>(*call, *params);
  conv.ch_mult = params->depth_multiplier;
  if (call->input.dtype == TESTGEN_INT16) {
    return Convolve<int16_t>(arm_depthwise_conv_wrapper_s16_get_buffer_size,
                             arm_depthwise_conv_wrapper_s16, *call, *params, conv,
                             Data<int64_t>(call->bias));
  }
  if (call->filter.dtype == TESTGEN_INT4) {
    return Convolve<int8_t>(arm_depthwise_conv_wrapper_s4_get_buffer_size,
                            arm_depthwise_conv_wrapper_s4, *call, *params, conv,
                            Data<int32_t>(call->bias));
  }
  return Convolve<int8_t>(arm_depthwise_conv_wrapper_s8_get_buffer_size,
                          arm_depthwise_conv_wrapper_s8, *call, *params, conv,
                          Data<int32_t>(call->bias));
}
