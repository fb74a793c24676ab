// Calls CMSIS-NN's transposed convolution as TFLite Micro does.
#include "floats.h"

// muRISCV-NN has this function, and no name of CMSIS-NN's for it.
#if defined(TESTGEN_LACKS_REVERSE_BUFFER_NAME) && !defined(TESTGEN_LACKS_TRANSPOSED_WRAPPER)
#define arm_transpose_conv_s8_get_reverse_conv_buffer_size \
  muriscv_nn_transpose_conv_s8_get_reverse_conv_buffer_size
#endif

namespace {

using namespace testgen::cmsis;

#ifdef TESTGEN_HAS_FLOAT_KERNELS
template <typename Api>
testgen_status InFloats(const testgen_call& call, const testgen_transpose_conv2d_params& params) {
  // Here `padding_offsets` would move the output, so it stays 0.
  auto conv = WithFloatWindow<Api, typename Api::TransposedParams>(params);
  conv.dilation = {1, 1};
  const FloatOperands<Api> the(call);
  const cmsis_nn_context scratch =
      Scratch(Api::TransposedBytes(&conv, &the.input, &the.filter, &the.output));
  const cmsis_nn_context reversed = Scratch(Api::ReversedBytes(&conv, &the.input, &the.filter));
  return Run([&] {
    return Api::Transposed(&scratch, &reversed, &conv, &the.input, the.image, &the.filter,
                           the.weights, &the.biases, the.bias, &the.output, the.result,
                           ARM_NN_LAYOUT_NHWC);
  });
}
#endif

}  // namespace

TESTGEN_API testgen_status testgen_transpose_conv2d(const testgen_call* call,
                                                    const testgen_transpose_conv2d_params* params) {
  TESTGEN_RETURN_IF_FLOAT(InFloats, *call, *params)
#ifdef TESTGEN_LACKS_TRANSPOSED_CONVOLUTION
  static_cast<void>(params);
  return TESTGEN_RELEASE_LACKS("arm_transpose_conv_s8");
#else
  auto conv = WithOffsets<cmsis_nn_transpose_conv_params>(*call, *params);
  conv.dilation = {1, 1};
  conv.padding_offsets = {params->pads[3] - params->pads[2], params->pads[1] - params->pads[0]};
  const cmsis_nn_per_channel_quant_params quantization = PerChannel(*params);
  const cmsis_nn_dims input = Dimensions(call->input), filter = Dimensions(call->filter);
  const cmsis_nn_dims output = Dimensions(call->output), biases = {1, 1, 1, output.c};
#ifdef TESTGEN_LACKS_TRANSPOSED_WRAPPER
  const auto kernel = arm_transpose_conv_s8;
  conv.padding_offsets = {params->pads[3], params->pads[1]};  // Here they are the whole pads.
  const cmsis_nn_context scratch =
      Scratch(arm_transpose_conv_s8_get_buffer_size(&input, &filter, &output));
  const cmsis_nn_context second = Scratch(4 * output.h * output.w * output.c);  // For the sums.
#else
  const auto kernel = arm_transpose_conv_wrapper_s8;
  const cmsis_nn_context scratch =
      Scratch(arm_transpose_conv_s8_get_buffer_size(&conv, &input, &filter, &output));
  const cmsis_nn_context second =
      Scratch(arm_transpose_conv_s8_get_reverse_conv_buffer_size(&conv, &input, &filter));
#endif
  return Run([&] {
    return kernel(&scratch, &second, &conv, &quantization, &input, Data<int8_t>(call->input),
                  &filter, Data<int8_t>(call->filter), &biases, Data<int32_t>(call->bias), &output,
                  static_cast<int8_t*>(call->result));
  });
#endif
}
