// Calls CMSIS-NN's fully connected kernels as TFLite Micro does.
#include "calls.h"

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

}  // namespace

TESTGEN_API testgen_status testgen_fully_connected(const testgen_call* call,
                                                   const testgen_fully_connected_params* params) {
  const cmsis_nn_dims filter = FilterDimensions(*call);
  const cmsis_nn_per_tensor_quant_params one_scale = {params->multiplier[0], params->shift[0]};
  if (call->input.dtype == TESTGEN_INT16) {
    const cmsis_nn_context scratch = Scratch(arm_fully_connected_s16_get_buffer_size(&filter));
    return Multiply<int16_t, int64_t>(arm_fully_connected_s16, *call, *params, scratch, one_scale);
  }
  if (call->filter.dtype == TESTGEN_INT4) {
    return Multiply<int8_t, int32_t>(arm_fully_connected_s4, *call, *params, Scratch(0), one_scale);
  }
  // Where it asks for a buffer, that must hold each filter's sum, with the bias.
  const cmsis_nn_context sums = Scratch(arm_fully_connected_s8_get_buffer_size(&filter));
  if (sums.size > 0) {
    arm_vector_sum_s8(static_cast<int32_t*>(sums.buf), filter.n, filter.c,
                      Data<int8_t>(call->filter), -call->input.zero_point[0],
                      -call->filter.zero_point[0], Data<int32_t>(call->bias));
  }
  const cmsis_nn_per_channel_quant_params each = PerChannel(*params);
  cmsis_nn_quant_params scales = {each.multiplier, each.shift, 0};
  for (int32_t i = 1; i < filter.c; ++i) {
    scales.is_per_channel |=
        each.multiplier[i] != each.multiplier[0] || each.shift[i] != each.shift[0];
  }
  return Multiply<int8_t, int32_t>(arm_fully_connected_wrapper_s8, *call, *params, sums, scales);
}
