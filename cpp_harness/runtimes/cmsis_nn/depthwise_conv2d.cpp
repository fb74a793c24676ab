// Calls CMSIS-NN's depthwise wrappers, which choose among its kernels.
#include "floats.h"

namespace {

using namespace testgen::cmsis;

template <typename Api>
testgen_status InFloats(const testgen_call& call, const testgen_depthwise_conv2d_params& params) {
  auto conv = WithFloatWindow<Api, typename Api::DepthwiseParams>(params);
  conv.dilation = Tile(params.dilation);
  conv.ch_mult = params.depth_multiplier;
  const FloatOperands<Api> the(call);
  const cmsis_nn_context scratch =
      Scratch(Api::DepthwiseBytes(&conv, &the.input, &the.filter, &the.output));
  return Run([&] {
    return Api::Depthwise(&scratch, &conv, &the.input, the.image, &the.filter, the.weights,
                          &the.biases, the.bias, &the.output, the.result);
  });
}

}  // namespace

TESTGEN_API testgen_status testgen_depthwise_conv2d(const testgen_call* call,
                                                    const testgen_depthwise_conv2d_params* params) {
  TESTGEN_RETURN_IF_FLOAT(InFloats, *call, *params)
  auto conv = WithOffsets<cmsis_nn_dw_conv_params>(*call, *params);
  conv.ch_mult = params->depth_multiplier;
  if (call->input.dtype == TESTGEN_INT16) {
    return Convolve<int16_t>(arm_depthwise_conv_wrapper_s16_get_buffer_size,
                             arm_depthwise_conv_wrapper_s16, *call, *params, conv,
                             Data<int64_t>(call->bias));
  }
  if (call->filter.dtype == TESTGEN_INT4) {
#ifdef TESTGEN_LACKS_INT4_DEPTHWISE
    return TESTGEN_RELEASE_LACKS("arm_depthwise_conv_wrapper_s4");
#else
    return Convolve<int8_t>(arm_depthwise_conv_wrapper_s4_get_buffer_size,
                            arm_depthwise_conv_wrapper_s4, *call, *params, conv,
                            Data<int32_t>(call->bias));
#endif
  }
  return Convolve<int8_t>(arm_depthwise_conv_wrapper_s8_get_buffer_size,
                          arm_depthwise_conv_wrapper_s8, *call, *params, conv,
                          Data<int32_t>(call->bias));
}
