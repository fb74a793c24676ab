// One call of an LSTM: every time step of every batch. The output is each step's hidden state.
#include <math.h>
#include <string.h>

#include "fixed_point.h"

namespace testgen {
namespace reference {

enum Gate { kInputGate, kForgetGate, kCellGate, kOutputGate };

// One unit of one batch, at one time step.
struct LstmUnit {
  const testgen_tensor& InputWeights(Gate gate) const {
    return call.inputs[TESTGEN_LSTM_INPUT_TO_INPUT_WEIGHTS + int{gate}];
  }
  const testgen_tensor& RecurrentWeights(Gate gate) const {
    return call.inputs[TESTGEN_LSTM_RECURRENT_TO_INPUT_WEIGHTS + int{gate}];
  }
  const testgen_tensor& Bias(Gate gate) const {
    return call.inputs[TESTGEN_LSTM_INPUT_GATE_BIAS + int{gate}];
  }

  float FloatSum(Gate gate) const {
    float sum = Element<float>(Bias(gate), unit);
    for (size_t i = 0; i < depth; ++i) {
      sum += Element<float>(call.input, input_start + i) *
             Element<float>(InputWeights(gate), unit * depth + i);
    }
    for (size_t i = 0; i < units; ++i) {
      sum += Element<float>(hidden, state_start + i) *
             Element<float>(RecurrentWeights(gate), unit * units + i);
    }
    return sum;
  }

  float FloatGate(Gate gate) const { return 1 / (1 + expf(-FloatSum(gate))); }

  // Updates the cell, and gives the new hidden state.
  float Advance(float& cell) const {
    cell = FloatGate(kForgetGate) * cell + FloatGate(kInputGate) * tanhf(FloatSum(kCellGate));
    if (params.cell_clip > 0) cell = Clamp(cell, -params.cell_clip, params.cell_clip);
    return FloatGate(kOutputGate) * tanhf(cell);
  }

  static int32_t ToInt16(int64_t value) {
    return static_cast<int32_t>(Clamp<int64_t>(value, INT16_MIN, INT16_MAX));
  }

  // In steps of 2^-12. Each of its two parts saturates by itself.
  int32_t IntegerSum(Gate gate) const {
    const int32_t scalings[][4] = {
        {params.input_to_input_multiplier, params.input_to_input_shift,
         params.recurrent_to_input_multiplier, params.recurrent_to_input_shift},
        {params.input_to_forget_multiplier, params.input_to_forget_shift,
         params.recurrent_to_forget_multiplier, params.recurrent_to_forget_shift},
        {params.input_to_cell_multiplier, params.input_to_cell_shift,
         params.recurrent_to_cell_multiplier, params.recurrent_to_cell_shift},
        {params.input_to_output_multiplier, params.input_to_output_shift,
         params.recurrent_to_output_multiplier, params.recurrent_to_output_shift}};
    int64_t from_input = IntegerBias(Bias(gate), unit), from_hidden = 0;
    for (size_t i = 0; i < depth; ++i) {
      from_input +=
          Centred(call.input, input_start + i) * Centred(InputWeights(gate), unit * depth + i);
    }
    for (size_t i = 0; i < units; ++i) {
      from_hidden +=
          Centred(hidden, state_start + i) * Centred(RecurrentWeights(gate), unit * units + i);
    }
    const int32_t* scaling = scalings[gate];
    const testgen_rounding rounding =
        call.input.dtype == TESTGEN_INT16 ? TESTGEN_ROUNDING_REDUCED : call.rounding;
    return ToInt16(ToInt16(Requantize(from_input, scaling[0], scaling[1], rounding)) +
                   ToInt16(Requantize(from_hidden, scaling[2], scaling[3], rounding)));
  }

  // This and the next are in steps of 2^-15.
  int64_t IntegerGate(Gate gate) const {
    const int32_t sum = IntegerSum(gate);
    const int64_t positive = ShiftTiesUp(Sigmoid(3 * sum, 9, 0x7FFF << 10), 10);
    return sum < 0 ? 32768 - positive : positive;
  }

  static int64_t IntegerTanh(int32_t code, int scale_power) {
    const int shift = scale_power + 12;
    const int64_t steps = shift < 0 ? ToTableSteps(code, 3, shift) : int64_t{code} * (3 << shift);
    const int64_t positive = ShiftTiesUp(Sigmoid(steps, 8, 0xFFFF << 8), 8) - 32768;
    return steps < 0 ? -positive : positive;
  }

  // Updates the cell, and gives the new hidden state less its zero point, before it saturates.
  int64_t Advance(int16_t& cell) const {
    const int64_t kept = Requantize(IntegerGate(kForgetGate) * cell, params.kept_multiplier,
                                    params.kept_shift, call.rounding);
    const int64_t candidate = IntegerGate(kInputGate) * IntegerTanh(IntegerSum(kCellGate), -12);
    const int64_t added =
        Requantize(candidate, params.added_multiplier, params.added_shift, call.rounding);
    int32_t next = ToInt16(kept + ToInt16(added));
    if (params.cell_clip > 0) {
      next = Clamp(next, -params.quantized_cell_clip, params.quantized_cell_clip);
    }
    cell = static_cast<int16_t>(next);
    return Requantize(IntegerGate(kOutputGate) * IntegerTanh(next, params.cell_scale_power),
                      params.hidden_multiplier, params.hidden_shift, call.rounding);
  }

  const testgen_call& call;
  const testgen_lstm_params& params;
  const testgen_tensor& hidden;
  size_t depth, units, input_start, state_start, unit;
};

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_lstm(const testgen_call* call,
                                        const testgen_lstm_params* params) {
  using namespace testgen::reference;
  char* hidden_bytes = static_cast<char*>(call->state_buffers[TESTGEN_LSTM_HIDDEN_STATE]);
  void* cells = call->state_buffers[TESTGEN_LSTM_CELL_STATE];
  testgen_tensor hidden = call->states[TESTGEN_LSTM_HIDDEN_STATE];
  hidden.data = hidden_bytes;
  const size_t batches = hidden.shape[0], units = hidden.shape[1], depth = call->input.shape[2];
  const size_t times = call->input.shape[params->time_major ? 0 : 1];
  const size_t row_bytes = testgen_bytes(&hidden) / batches;
  for (size_t batch = 0; batch < batches; ++batch) {
    for (size_t time = 0; time < times; ++time) {
      const size_t row = params->time_major ? time * batches + batch : batch * times + time;
      for (size_t unit = 0; unit < units; ++unit) {
        const LstmUnit one = {*call, *params,     hidden,        depth,
                              units, row * depth, batch * units, unit};
        const size_t place = batch * units + unit, index = row * units + unit;
        if (IsFloat(*call)) {
          StoreFloat(*call, index, one.Advance(static_cast<float*>(cells)[place]));
        } else {
          const int64_t code = one.Advance(static_cast<int16_t*>(cells)[place]);
          StoreSaturated(*call, index, code + ZeroPoint(hidden));
        }
      }
      // Only now, since every unit reads the whole hidden state of the step before.
      memcpy(hidden_bytes + batch * row_bytes, static_cast<char*>(call->result) + row * row_bytes,
             row_bytes);
    }
  }
  return TESTGEN_OK;
}
