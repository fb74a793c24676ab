// Calls CMSIS-NN's minimum or maximum.
#ifndef TESTGEN_CMSIS_NN_EXTREMES_H_
#define TESTGEN_CMSIS_NN_EXTREMES_H_

#include "calls.h"

namespace testgen {
namespace cmsis {

// With leading axes of size 1, as broadcasting lines them up.
inline cmsis_nn_dims FourAxes(const testgen_tensor& tensor) {
  int32_t sizes[4] = {1, 1, 1, 1};
  for (int32_t axis = 0; axis < tensor.rank; ++axis)
    sizes[4 - tensor.rank + axis] = tensor.shape[axis];
  return {sizes[0], sizes[1], sizes[2], sizes[3]};
}

template <typename Kernel>
testgen_status Extreme(Kernel kernel, const testgen_call& call) {
  const cmsis_nn_context no_scratch = {nullptr, 0};
  const cmsis_nn_dims first = FourAxes(call.input), second = FourAxes(call.input2);
  const cmsis_nn_dims output = FourAxes(call.output);
  return Run([&] {
    return kernel(&no_scratch, Data<int8_t>(call.input), &first, Data<int8_t>(call.input2), &second,
                  static_cast<int8_t*>(call.result), &output);
  });
}

}  // namespace cmsis
}  // namespace testgen

#endif  // TESTGEN_CMSIS_NN_EXTREMES_H_
