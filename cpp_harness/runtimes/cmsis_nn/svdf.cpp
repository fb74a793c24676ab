// Calls CMSIS-NN's SVDF kernel for the state's type.
#include "floats.h"
#include "sums.h"

TESTGEN_API testgen_status testgen_svdf(const testgen_call* call,
                                        const testgen_svdf_params* params) {
  using namespace testgen::cmsis;
  const testgen_tensor& feature_weights = call->inputs[TESTGEN_SVDF_FEATURE_WEIGHTS];
  const testgen_tensor& time_weights = call->inputs[TESTGEN_SVDF_TIME_WEIGHTS];
  const int32_t batch = call->input.shape[0], depth = call->input.shape[1];
  const int32_t filters = time_weights.shape[0], memory = time_weights.shape[1];
  const int32_t units = call->output.shape[1];
  const cmsis_nn_dims input = {batch, depth, 1, 1}, output = {batch, units, 1, 1};
  const cmsis_nn_dims feature = {filters, depth, 1, 1}, time = {filters, memory, 1, 1};
  const cmsis_nn_dims state = {batch, filters * memory, 1, 1}, biases = {units, 1, 1, 1};

  const cmsis_nn_context of_filters = Scratch(4 * batch * filters);
  const cmsis_nn_context of_units = Scratch(4 * batch * units);
  if (call->input.dtype == TESTGEN_FLOAT32) {
    return TESTGEN_IN_FLOAT32(Run([&] {
      const cmsis_nn_svdf_params_f32 bounds = {
          params->rank,
          {-INFINITY, INFINITY},
          BoundsOf<Float32>(params->clamp_float[0], params->clamp_float[1])};
      return arm_svdf_f32(nullptr, &of_filters, &of_units, &bounds, &input,
                          Data<float>(call->input), &state,
                          static_cast<float*>(call->state_buffers[0]), &feature,
                          Data<float>(feature_weights), &time, Data<float>(time_weights), &biases,
                          Data<float>(call->bias), &output, static_cast<float*>(call->result));
    }));
  }

  const bool is_wide = call->states[0].dtype == TESTGEN_INT16;
  const int32_t highest = is_wide ? INT16_MAX : INT8_MAX;
  // Unlike its other kernels, these take the input's zero point itself and not its negative.
  const cmsis_nn_svdf_params theirs = {params->rank,
                                       call->input.zero_point[0],
                                       call->output.zero_point[0],
                                       {-highest - 1, highest},
                                       {params->clamp[0], params->clamp[1]}};
  const cmsis_nn_per_tensor_quant_params to_state = {params->feature_multiplier,
                                                     params->feature_shift};
  const cmsis_nn_per_tensor_quant_params to_output = {params->time_multiplier, params->time_shift};
  int8_t* result = static_cast<int8_t*>(call->result);
  if (is_wide) {
    return Run([&] {
      return arm_svdf_state_s16_s8(
          &of_filters, &of_units, &theirs, &to_state, &to_output, &input, Data<int8_t>(call->input),
          &state, static_cast<int16_t*>(call->state_buffers[0]), &feature,
          Data<int8_t>(feature_weights), &time, Data<int16_t>(time_weights), &biases,
          Data<int32_t>(call->bias), &output, result);
    });
  }
#ifndef TESTGEN_LACKS_SVDF_SUMS
  const cmsis_nn_context sums = Scratch(arm_svdf_s8_get_buffer_size(&feature));
  FillSums(sums, feature_weights, -call->input.zero_point[0], 0, nullptr);
#endif
  return Run([&] {
    return arm_svdf_s8(
#ifndef TESTGEN_LACKS_SVDF_SUMS
        &sums,
#endif
        &of_filters, &of_units, &theirs, &to_state, &to_output, &input, Data<int8_t>(call->input),
        &state, static_cast<int8_t*>(call->state_buffers[0]), &feature,
        Data<int8_t>(feature_weights), &time, Data<int8_t>(time_weights), &biases,
        Data<int32_t>(call->bias), &output, result);
  });
}
