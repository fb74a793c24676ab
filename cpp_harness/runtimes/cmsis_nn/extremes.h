// Calls CMSIS-NN's minimum or maximum.
#ifndef TESTGEN_CMSIS_NN_EXTREMES_H_
#define TESTGEN_CMSIS_NN_EXTREMES_H_

#include "floats.h"

namespace testgen {
namespace cmsis {

template <typename T, typename Kernel>
testgen_status Extreme(Kernel kernel, const testgen_call& call) {
  const cmsis_nn_context no_scratch = {nullptr, 0};
  const cmsis_nn_dims first = FourAxes(call.input), second = FourAxes(call.input2);
  const cmsis_nn_dims output = FourAxes(call.output);
  return Run([&] {
    return kernel(&no_scratch, Data<T>(call.input), &first, Data<T>(call.input2), &second,
                  static_cast<T*>(call.result), &output);
  });
}

template <typename Api>
testgen_status ExtremeOfFloats(const testgen_call& call, bool is_maximum) {
  typedef typename Api::T T;
  typedef const cmsis_nn_dims* Sizes;
  arm_cmsis_nn_status (*const minimum)(const cmsis_nn_context*, const T*, Sizes, const T*, Sizes,
                                       T*, Sizes) = Api::Minimum;
  const decltype(minimum) maximum = Api::Maximum;
  return Extreme<T>(is_maximum ? maximum : minimum, call);
}

}  // namespace cmsis
}  // namespace testgen

#endif  // TESTGEN_CMSIS_NN_EXTREMES_H_
