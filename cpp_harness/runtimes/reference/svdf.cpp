// One step of SVDF. The state is [batch, filter, memory], with each filter's newest cell last.
#include <string.h>

#include "output.h"

namespace testgen {
namespace reference {

struct Svdf {
  Svdf(const testgen_call& call, const testgen_svdf_params& params)
      : call(call),
        params(params),
        feature_weights(call.inputs[TESTGEN_SVDF_FEATURE_WEIGHTS]),
        time_weights(call.inputs[TESTGEN_SVDF_TIME_WEIGHTS]),
        batches(call.input.shape[0]),
        depth(call.input.shape[1]),
        filters(time_weights.shape[0]),
        memory(time_weights.shape[1]),
        units(call.output.shape[1]),
        cells_of_unit(params.rank * memory) {}

  // Each filter forgets its oldest cell, and takes feature(batch, filter) as its newest.
  template <typename Cell, typename Feature>
  const Cell* Remember(Feature feature) const {
    Cell* state = static_cast<Cell*>(call.state_buffers[0]);
    for (size_t batch = 0; batch < batches; ++batch) {
      for (size_t filter = 0; filter < filters; ++filter) {
        Cell* cells = state + (batch * filters + filter) * memory;
        memmove(cells, cells + 1, (memory - 1) * sizeof(Cell));
        cells[memory - 1] = static_cast<Cell>(feature(batch, filter));
      }
    }
    return state;
  }

  void StepInFloats() const {
    const float* state = Remember<float>([&](size_t batch, size_t filter) {
      float sum = 0;
      for (size_t i = 0; i < depth; ++i) {
        sum += Element<float>(call.input, batch * depth + i) *
               Element<float>(feature_weights, filter * depth + i);
      }
      return sum;
    });
    for (size_t index = 0; index < batches * units; ++index) {
      const size_t unit = index % units;
      float sum = call.bias.data != nullptr ? Element<float>(call.bias, unit) : 0;
      for (size_t i = 0; i < cells_of_unit; ++i) {
        sum += state[index * cells_of_unit + i] *
               Element<float>(time_weights, unit * cells_of_unit + i);
      }
      StoreClampedFloat(call, params, index, sum);
    }
  }

  template <typename Cell>
  void StepInCodes(int64_t highest_cell) const {
    const int32_t zero_point = ZeroPoint(call.states[0]);
    const Cell* state = Remember<Cell>([&](size_t batch, size_t filter) {
      int64_t sum = 0;
      for (size_t i = 0; i < depth; ++i) {
        sum +=
            Centred(call.input, batch * depth + i) * Centred(feature_weights, filter * depth + i);
      }
      const int64_t feature =
          Requantize(sum, params.feature_multiplier, params.feature_shift, call.rounding);
      // The zero point comes after the saturation, so the cell may wrap.
      return Clamp(feature, -highest_cell - 1, highest_cell) + zero_point;
    });
    for (size_t index = 0; index < batches * units; ++index) {
      const size_t unit = index % units;
      int64_t sum = IntegerBias(call.bias, unit);
      for (size_t i = 0; i < cells_of_unit; ++i) {
        sum += int64_t{state[index * cells_of_unit + i] - zero_point} *
               Centred(time_weights, unit * cells_of_unit + i);
      }
      const int64_t code =
          Requantize(sum, params.time_multiplier, params.time_shift, call.rounding);
      StoreClampedCode(call, params, index, code + ZeroPoint(call.output));
    }
  }

  const testgen_call& call;
  const testgen_svdf_params& params;
  const testgen_tensor &feature_weights, &time_weights;
  const size_t batches, depth, filters, memory, units, cells_of_unit;
};

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_svdf(const testgen_call* call,
                                        const testgen_svdf_params* params) {
  const testgen::reference::Svdf svdf(*call, *params);
  if (call->states[0].dtype == TESTGEN_FLOAT32) {
    svdf.StepInFloats();
  } else if (call->states[0].dtype == TESTGEN_INT16) {
    svdf.StepInCodes<int16_t>(INT16_MAX);
  } else {
    svdf.StepInCodes<int8_t>(INT8_MAX);
  }
  return TESTGEN_OK;
}
