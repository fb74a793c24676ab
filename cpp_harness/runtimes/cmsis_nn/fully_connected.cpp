// Calls CMSIS-NN's fully connected kernels as TFLite Micro does.
#include "floats.h"
#include "sums.h"

namespace {

using namespace testgen::cmsis;

cmsis_nn_dims FilterDimensions(const testgen_call& call) {
  return {call.filter.shape[1], 1, 1, call.filter.shape[0]};
}

template <typename T, typename Bias, typename Kernel, typename Scales>
testgen_status Multiply(Kernel kernel, const testgen_call& call,
                        const testgen_fully_connected_params& params,
                        const cmsis_nn_context& scratch, const Scales& scales) {
  const cmsis_nn_fc_params fc = {-call.input.zero_point[0],
                                 -call.filter.zero_point[0],
                                 call.output.zero_point[0],
                                 {params.clamp[0], params.clamp[1]}};
  const cmsis_nn_dims filter = FilterDimensions(call), biases = {1, 1, 1, filter.c};
  const int32_t batch = Count(call.input) / filter.n;
  const cmsis_nn_dims input = {batch, 1, 1, filter.n}, output = {batch, 1, 1, filter.c};
  return Run([&] {
    return kernel(&scratch, &fc, &scales, &input, Data<T>(call.input), &filter,
                  Data<int8_t>(call.filter), &biases, Data<Bias>(call.bias), &output,
                  static_cast<T*>(call.result));
  });
}

#ifdef TESTGEN_HAS_FLOAT_KERNELS
template <typename Api>
testgen_status InFloats(const testgen_call& call, const testgen_fully_connected_params& params) {
  typedef typename Api::T T;
  typename Api::DenseParams fc = {};
  fc.activation = BoundsOf<Api>(params.clamp_float[0], params.clamp_float[1]);
  const cmsis_nn_dims filter = FilterDimensions(call), biases = {1, 1, 1, filter.c};
  const int32_t batch = Count(call.input) / filter.n;
  const cmsis_nn_dims input = {batch, 1, 1, filter.n}, output = {batch, 1, 1, filter.c};
  const cmsis_nn_context scratch =
      Scratch(Api::DenseBytes(&fc, &input, &filter, &output, ARM_NN_LAYOUT_NHWC));
  return Run([&] {
    return Api::Dense(&scratch, &fc, &input, Data<T>(call.input), &filter, Data<T>(call.filter),
                      &biases, Data<T>(call.bias), &output, static_cast<T*>(call.result),
                      ARM_NN_LAYOUT_NHWC);
  });
}
#endif

}  // namespace

TESTGEN_API testgen_status testgen_fully_connected(const testgen_call* call,
                                                   const testgen_fully_connected_params* params) {
  TESTGEN_RETURN_IF_FLOAT(InFloats, *call, *params)
  const cmsis_nn_dims filter = FilterDimensions(*call);
  const cmsis_nn_per_tensor_quant_params one_scale = {params->multiplier[0], params->shift[0]};
  if (call->input.dtype == TESTGEN_INT16) {
    const cmsis_nn_context scratch = Scratch(arm_fully_connected_s16_get_buffer_size(&filter));
    return Multiply<int16_t, int64_t>(arm_fully_connected_s16, *call, *params, scratch, one_scale);
  }
  if (call->filter.dtype == TESTGEN_INT4) {
#ifdef TESTGEN_LACKS_INT4_FULLY_CONNECTED
    return TESTGEN_RELEASE_LACKS("arm_fully_connected_s4");
#else
    return Multiply<int8_t, int32_t>(arm_fully_connected_s4, *call, *params, Scratch(0), one_scale);
#endif
  }
#ifdef TESTGEN_LACKS_WEIGHT_OFFSET
  if (call->filter.zero_point[0] != 0) return TESTGEN_RELEASE_LACKS("zero point on weights");
#endif
  const cmsis_nn_context sums = Scratch(arm_fully_connected_s8_get_buffer_size(&filter));
  FillSums(sums, call->filter, -call->input.zero_point[0], -call->filter.zero_point[0],
           Data<int32_t>(call->bias));
  const cmsis_nn_per_channel_quant_params each = PerChannel(*params);
  bool is_per_channel = false;
  for (int32_t i = 1; i < filter.c; ++i) {
    is_per_channel |= each.multiplier[i] != each.multiplier[0] || each.shift[i] != each.shift[0];
  }
#ifdef TESTGEN_LACKS_FULLY_CONNECTED_WRAPPER
  if (is_per_channel) return TESTGEN_RELEASE_LACKS("arm_fully_connected_per_channel_s8");
  return Multiply<int8_t, int32_t>(arm_fully_connected_s8, *call, *params, sums, one_scale);
#else
  const cmsis_nn_quant_params scales = {each.multiplier, each.shift, is_per_channel};
  return Multiply<int8_t, int32_t>(arm_fully_connected_wrapper_s8, *call, *params, sums, scales);
#endif
}
