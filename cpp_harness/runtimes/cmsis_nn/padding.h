// Padding with one value.
#ifndef TESTGEN_CMSIS_NN_PADDING_H_
#define TESTGEN_CMSIS_NN_PADDING_H_

#include "calls.h"

namespace testgen {
namespace cmsis {

// Every `step`th value, with `missing` for the leading axes that a lower rank lacks.
inline cmsis_nn_dims AsFour(const int32_t* values, int32_t step, int32_t rank, int32_t missing) {
  int32_t four[] = {missing, missing, missing, missing};
  for (int32_t axis = 0; axis < rank; ++axis) four[4 - rank + axis] = values[axis * step];
  return {four[0], four[1], four[2], four[3]};
}

inline testgen_status PadWith(const testgen_call& call, const int32_t* paddings, int8_t fill) {
  const int32_t rank = call.input.rank;
  const cmsis_nn_dims input = AsFour(call.input.shape, 1, rank, 1);
  const cmsis_nn_dims before = AsFour(paddings, 2, rank, 0),
                      after = AsFour(paddings + 1, 2, rank, 0);
  return Run([&] {
    return arm_pad_s8(Data<int8_t>(call.input), static_cast<int8_t*>(call.result), fill, &input,
                      &before, &after);
  });
}

}  // namespace cmsis
}  // namespace testgen

#endif  // TESTGEN_CMSIS_NN_PADDING_H_
