// Calls CMSIS-NN's convolution wrappers, which choose among its kernels.
#include "arm_nnfunctions.h"
#include "testgen/operators.h"

namespace {

cmsis_nn_dims Dimensions(const testgen_tensor& tensor) {
  return {tensor.shape[0], tensor.shape[1], tensor.shape[2], tensor.shape[3]};
}

testgen_status Status(arm_cmsis_nn_status status) {
  if (status == ARM_CMSIS_NN_SUCCESS) return TESTGEN_OK;
  return testgen_because(TESTGEN_REFUSED, status == ARM_CMSIS_NN_ARG_ERROR
                                              ? "ARM_CMSIS_NN_ARG_ERROR"
                                              : "ARM_CMSIS_NN_NO_IMPL_ERROR or another failure");
}

// The three wrappers differ only in their types.
template <typename T, typename Bias, typename BufferSize, typename Convolve>
testgen_status Run(BufferSize buffer_size, Convolve convolve, const testgen_call& call,
                   const testgen_conv2d_params& params, const Bias* bias) {
  cmsis_nn_conv_params conv = {};
  conv.input_offset = -call.input.zero_point[0];
  conv.output_offset = call.output.zero_point[0];
  conv.stride = {params.stride[1], params.stride[0]};  // Width first.
  conv.padding = {params.pads[2], params.pads[0]};
  conv.dilation = {params.dilation[1], params.dilation[0]};
  conv.activation = {params.clamp[0], params.clamp[1]};
  const cmsis_nn_per_channel_quant_params quantization = {const_cast<int32_t*>(params.multiplier),
                                                          const_cast<int32_t*>(params.shift)};
  const cmsis_nn_dims input = Dimensions(call.input), filter = Dimensions(call.filter);
  const cmsis_nn_dims output = Dimensions(call.output), biases = {1, 1, 1, output.c};

  cmsis_nn_context scratch = {};
  scratch.size = buffer_size(&conv, &input, &filter, &output);
  if (scratch.size < 0) return testgen_because(TESTGEN_REFUSED, "a negative buffer size");
  scratch.buf = testgen_scratch(static_cast<size_t>(scratch.size));

  testgen_cost_begin();
  const arm_cmsis_nn_status status =
      convolve(&scratch, &conv, &quantization, &input, static_cast<const T*>(call.input.data),
               &filter, static_cast<const int8_t*>(call.filter.data), &biases, bias, &output,
               static_cast<T*>(call.result));
  testgen_cost_end();
  return Status(status);
}

}  // namespace

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  if (call->input.dtype == TESTGEN_INT16) {
    const cmsis_nn_bias_data bias = {call->bias.data, call->rounding != TESTGEN_ROUNDING_REDUCED};
    return Run<int16_t>(arm_convolve_wrapper_s16_get_buffer_size, arm_convolve_wrapper_s16, *call,
                        *params, &bias);
  }
  const int32_t* bias = static_cast<const int32_t*>(call->bias.data);
  if (call->filter.dtype == TESTGEN_INT4) {
    return Run<int8_t>(arm_convolve_wrapper_s4_get_buffer_size, arm_convolve_wrapper_s4, *call,
                       *params, bias);
  }
  return Run<int8_t>(arm_convolve_wrapper_s8_get_buffer_size, arm_convolve_wrapper_s8, *call,
                     *params, bias);
}
