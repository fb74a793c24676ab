// Calls CMSIS-NN's LSTM with a hidden state in its context, so that it keeps both states.
#include <string.h>

#include "floats.h"
#include "sums.h"

#ifdef TESTGEN_LACKS_LSTM

TESTGEN_API testgen_status testgen_lstm(const testgen_call*, const testgen_lstm_params*) {
  return testgen_because(TESTGEN_UNSUPPORTED,
                         "testgen calls only the LSTM interface of CMSIS-NN 6.0.0 and later");
}

#else

namespace {

using namespace testgen::cmsis;

// It wants each row's sum of weights times the offset, with the bias, worked out beforehand.
void FoldOffset(int32_t* sums, const testgen_tensor& weights, int32_t offset, const int32_t* bias) {
  SumRows(arm_vector_sum_s8, sums, TermsOf(weights, offset, 0), bias);
}

void FoldOffset(int64_t* sums, const testgen_tensor& weights, int32_t offset, const int64_t* bias) {
  SumRows(arm_vector_sum_s8_s64, sums, TermsOf(weights, offset, 0), bias);
}

// A kernel that takes no hidden state starts from nothing, and its last output is that state.
template <typename Kernel>
testgen_status RunFromNothing(const testgen_call& call, bool time_major, Kernel kernel) {
  if (call.step != 0)
    return TESTGEN_RELEASE_LACKS("LSTM of this type that keeps its state between calls");
  const testgen_status status = Run(kernel);
  const testgen_tensor& hidden = call.states[TESTGEN_LSTM_HIDDEN_STATE];
  const size_t batch = static_cast<size_t>(hidden.shape[0]), row = testgen_bytes(&hidden) / batch;
  const size_t steps = testgen_bytes(&call.output) / testgen_bytes(&hidden);
  for (size_t n = 0; n < batch; ++n) {
    const size_t last = time_major ? (steps - 1) * batch + n : (n + 1) * steps - 1;
    memcpy(static_cast<char*>(call.state_buffers[TESTGEN_LSTM_HIDDEN_STATE]) + n * row,
           static_cast<const char*>(call.result) + last * row, row);
  }
  return status;
}

#if ARM_NN_ENABLE_F32
testgen_status UnrollFloats(const testgen_call& call, const testgen_lstm_params& params) {
  const testgen_tensor& cell = call.states[TESTGEN_LSTM_CELL_STATE];
  const auto gate = [&call](int index, arm_nn_activation_type_flt type) {
    return cmsis_nn_lstm_gate_f32{
        Data<float>(call.inputs[TESTGEN_LSTM_INPUT_TO_INPUT_WEIGHTS + index]),
        Data<float>(call.inputs[TESTGEN_LSTM_RECURRENT_TO_INPUT_WEIGHTS + index]),
        Data<float>(call.inputs[TESTGEN_LSTM_INPUT_GATE_BIAS + index]), type};
  };
  const cmsis_nn_lstm_params_f32 theirs = {params.time_major,
                                           cell.shape[0],
                                           call.input.shape[params.time_major ? 0 : 1],
                                           call.input.shape[2],
                                           cell.shape[1],
                                           params.cell_clip,
                                           gate(1, ARM_NN_FLT_ACT_SIGMOID),
                                           gate(0, ARM_NN_FLT_ACT_SIGMOID),
                                           gate(2, ARM_NN_FLT_ACT_TANH),
                                           gate(3, ARM_NN_FLT_ACT_SIGMOID)};
  cmsis_nn_lstm_context_f32 buffers = {
      static_cast<float*>(testgen_scratch(testgen_bytes(&cell))),
      static_cast<float*>(testgen_scratch(testgen_bytes(&cell))),
      static_cast<float*>(call.state_buffers[TESTGEN_LSTM_CELL_STATE])};
  return RunFromNothing(call, params.time_major, [&] {
    return arm_lstm_unidirectional_f32(Data<float>(call.input), static_cast<float*>(call.result),
                                       &theirs, &buffers);
  });
}
#endif

// `index` counts the gates in the order of the ports.
template <typename Bias>
cmsis_nn_lstm_gate Gate(const testgen_call& call, int index, int32_t input_multiplier,
                        int32_t input_shift, int32_t hidden_multiplier, int32_t hidden_shift) {
  const testgen_tensor& input = call.inputs[TESTGEN_LSTM_INPUT_TO_INPUT_WEIGHTS + index];
  const testgen_tensor& recurrent = call.inputs[TESTGEN_LSTM_RECURRENT_TO_INPUT_WEIGHTS + index];
  const testgen_tensor& bias = call.inputs[TESTGEN_LSTM_INPUT_GATE_BIAS + index];
  Bias* of_input = static_cast<Bias*>(testgen_memory("effective bias", testgen_bytes(&bias)));
  Bias* of_hidden = static_cast<Bias*>(testgen_memory("effective bias", testgen_bytes(&bias)));
  FoldOffset(of_input, input, -call.input.zero_point[0], Data<Bias>(bias));
  FoldOffset(of_hidden, recurrent, -call.output.zero_point[0], nullptr);
  cmsis_nn_lstm_gate gate = {};
  gate.input_multiplier = input_multiplier;
  gate.input_shift = input_shift;
  gate.input_weights = input.data;
  gate.input_effective_bias = of_input;
  gate.hidden_multiplier = hidden_multiplier;
  gate.hidden_shift = hidden_shift;
  gate.hidden_weights = recurrent.data;
  gate.hidden_effective_bias = of_hidden;
  gate.bias = bias.data;
  gate.activation_type = ARM_SIGMOID;
  return gate;
}

template <typename T, typename Bias, typename Kernel>
testgen_status Unroll(Kernel kernel, const testgen_call& call, const testgen_lstm_params& params) {
  const testgen_tensor& cell = call.states[TESTGEN_LSTM_CELL_STATE];
  cmsis_nn_lstm_params theirs = {};
  theirs.time_major = params.time_major;
  theirs.batch_size = cell.shape[0];
  theirs.time_steps = call.input.shape[params.time_major ? 0 : 1];
  theirs.input_size = call.input.shape[2];
  theirs.hidden_size = cell.shape[1];
  theirs.input_offset = -call.input.zero_point[0];
  theirs.forget_to_cell_multiplier = params.kept_multiplier;
  theirs.forget_to_cell_shift = params.kept_shift;
  theirs.input_to_cell_multiplier = params.added_multiplier;
  theirs.input_to_cell_shift = params.added_shift;
  theirs.cell_clip = params.quantized_cell_clip;
  theirs.cell_scale_power = params.cell_scale_power;
  theirs.output_multiplier = params.hidden_multiplier;
  theirs.output_shift = params.hidden_shift;
  theirs.output_offset = call.output.zero_point[0];
  theirs.input_gate =
      Gate<Bias>(call, 0, params.input_to_input_multiplier, params.input_to_input_shift,
                 params.recurrent_to_input_multiplier, params.recurrent_to_input_shift);
  theirs.forget_gate =
      Gate<Bias>(call, 1, params.input_to_forget_multiplier, params.input_to_forget_shift,
                 params.recurrent_to_forget_multiplier, params.recurrent_to_forget_shift);
  theirs.cell_gate =
      Gate<Bias>(call, 2, params.input_to_cell_multiplier, params.input_to_cell_shift,
                 params.recurrent_to_cell_multiplier, params.recurrent_to_cell_shift);
  theirs.cell_gate.activation_type = ARM_TANH;
  theirs.output_gate =
      Gate<Bias>(call, 3, params.input_to_output_multiplier, params.input_to_output_shift,
                 params.recurrent_to_output_multiplier, params.recurrent_to_output_shift);

  cmsis_nn_lstm_context buffers = {};
  buffers.temp1 = testgen_scratch(testgen_bytes(&cell));
  buffers.temp2 = testgen_scratch(testgen_bytes(&cell));
  buffers.cell_state = call.state_buffers[TESTGEN_LSTM_CELL_STATE];
  const auto unroll = [&] {
    return kernel(Data<T>(call.input), static_cast<T*>(call.result), &theirs, &buffers);
  };
#ifdef TESTGEN_LACKS_LSTM_STATE
  return RunFromNothing(call, params.time_major, unroll);
#else
  buffers.hidden_state = call.state_buffers[TESTGEN_LSTM_HIDDEN_STATE];
  return Run(unroll);
#endif
}

}  // namespace

TESTGEN_API testgen_status testgen_lstm(const testgen_call* call,
                                        const testgen_lstm_params* params) {
  if (call->input.dtype == TESTGEN_FLOAT32) return TESTGEN_IN_FLOAT32(UnrollFloats(*call, *params));
  if (call->input.dtype == TESTGEN_INT16) {
    return Unroll<int16_t, int64_t>(arm_lstm_unidirectional_s16, *call, *params);
  }
  return Unroll<int8_t, int32_t>(arm_lstm_unidirectional_s8, *call, *params);
}

#endif
