#include "calls.h"

namespace {

using namespace testgen::cmsis;

// Every `step`th value, with `missing` for the leading axes that a lower rank lacks.
cmsis_nn_dims AsFour(const int32_t* values, int32_t step, int32_t rank, int32_t missing) {
  int32_t four[] = {missing, missing, missing, missing};
  for (int32_t axis = 0; axis < rank; ++axis) four[4 - rank + axis] = values[axis * step];
  return {four[0], four[1], four[2], four[3]};
}

}  // namespace

TESTGEN_API testgen_status testgen_pad(const testgen_call* call, const testgen_pad_params* params) {
  const int32_t rank = call->input.rank;
  const cmsis_nn_dims input = AsFour(call->input.shape, 1, rank, 1);
  const cmsis_nn_dims before = AsFour(params->paddings, 2, rank, 0),
                      after = AsFour(params->paddings + 1, 2, rank, 0);
  return Run([&] {
    return arm_pad_s8(Data<int8_t>(call->input), static_cast<int8_t*>(call->result),
                      static_cast<int8_t>(call->output.zero_point[0]), &input, &before, &after);
  });
}
