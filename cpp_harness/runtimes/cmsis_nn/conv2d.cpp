// Calls CMSIS-NN's convolution wrappers, which choose among its kernels.
#include "floats.h"

namespace {

using namespace testgen::cmsis;

template <typename Api>
testgen_status InFloats(const testgen_call& call, const testgen_conv2d_params& params) {
  auto conv = WithFloatWindow<Api, typename Api::ConvParams>(params);
  conv.dilation = Tile(params.dilation);
  const FloatOperands<Api> the(call);
  const cmsis_nn_context scratch =
      Scratch(Api::ConvBytes(&conv, &the.input, &the.filter, &the.output));
  return Run([&] {
    return Api::Conv(&scratch, &conv, &the.input, the.image, &the.filter, the.weights, &the.biases,
                     the.bias, &the.output, the.result);
  });
}

}  // namespace

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  TESTGEN_RETURN_IF_FLOAT(InFloats, *call, *params)
  const auto conv = WithOffsets<cmsis_nn_conv_params>(*call, *params);
#ifdef TESTGEN_LACKS_GROUPS
  if (params->groups != 1) return TESTGEN_RELEASE_LACKS("grouped convolution");
#endif
  if (call->input.dtype == TESTGEN_INT16) {
    const bool sums_in_32_bits = call->rounding != TESTGEN_ROUNDING_REDUCED;
#ifdef TESTGEN_LACKS_BIAS_DATA
    if (sums_in_32_bits) return TESTGEN_RELEASE_LACKS("32-bit bias for 16x8");
    const int64_t* bias = Data<int64_t>(call->bias);
#else
    const cmsis_nn_bias_data either = {call->bias.data, sums_in_32_bits}, *bias = &either;
#endif
    return Convolve<int16_t>(arm_convolve_wrapper_s16_get_buffer_size, arm_convolve_wrapper_s16,
                             *call, *params, conv, bias);
  }
  if (call->filter.dtype == TESTGEN_INT4) {
#ifdef TESTGEN_LACKS_INT4_CONVOLUTION
    return TESTGEN_RELEASE_LACKS("arm_convolve_wrapper_s4");
#else
    return Convolve<int8_t>(arm_convolve_wrapper_s4_get_buffer_size, arm_convolve_wrapper_s4, *call,
                            *params, conv, Data<int32_t>(call->bias));
#endif
  }
  return Convolve<int8_t>(arm_convolve_wrapper_s8_get_buffer_size, arm_convolve_wrapper_s8, *call,
                          *params, conv, Data<int32_t>(call->bias));
}
