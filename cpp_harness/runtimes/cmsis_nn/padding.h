// Padding with one value.
#ifndef TESTGEN_CMSIS_NN_PADDING_H_
#define TESTGEN_CMSIS_NN_PADDING_H_

#include "floats.h"

namespace testgen {
namespace cmsis {

// Every other value, with 0 for the leading axes that a lower rank lacks.
inline cmsis_nn_dims AsFour(const int32_t* values, int32_t rank) {
  int32_t four[] = {0, 0, 0, 0};
  for (int32_t axis = 0; axis < rank; ++axis) four[4 - rank + axis] = values[2 * axis];
  return {four[0], four[1], four[2], four[3]};
}

struct Pads {
  Pads(const testgen_tensor& tensor, const int32_t* paddings)
      : input(FourAxes(tensor)),
        before(AsFour(paddings, tensor.rank)),
        after(AsFour(paddings + 1, tensor.rank)) {}
  const cmsis_nn_dims input, before, after;
};

template <typename Api>
testgen_status PadFloats(const testgen_call& call, const Pads& pads, const void* fill) {
  typedef typename Api::T T;
  const T value = fill != nullptr ? *static_cast<const T*>(fill) : static_cast<T>(0);
  return Run([&] {
    return Api::Pad(Data<T>(call.input), static_cast<T*>(call.result), value, &pads.input,
                    &pads.before, &pads.after);
  });
}

// With no `fill`, it pads with the real value 0.
inline testgen_status PadWith(const testgen_call* call, const int32_t* paddings, const void* fill) {
  const Pads pads(call->input, paddings);
  TESTGEN_RETURN_IF_FLOAT(PadFloats, *call, pads, fill)
#ifdef TESTGEN_LACKS_PAD
  static_cast<void>(fill);
  return TESTGEN_RELEASE_LACKS("arm_pad_s8");
#else
  const int8_t code = fill != nullptr ? *static_cast<const int8_t*>(fill)
                                      : static_cast<int8_t>(call->output.zero_point[0]);
  return Run([&] {
    return arm_pad_s8(Data<int8_t>(call->input), static_cast<int8_t*>(call->result), code,
                      &pads.input, &pads.before, &pads.after);
  });
#endif
}

}  // namespace cmsis
}  // namespace testgen

#endif  // TESTGEN_CMSIS_NN_PADDING_H_
