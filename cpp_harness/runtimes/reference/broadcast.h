// Pairs the elements of two inputs that broadcast, and adds or subtracts them.
#ifndef TESTGEN_REFERENCE_BROADCAST_H_
#define TESTGEN_REFERENCE_BROADCAST_H_

#include "output.h"

namespace testgen {
namespace reference {

// Axes line up from the last, and one of size 1 repeats.
inline size_t BroadcastIndex(const testgen_tensor& input, const testgen_tensor& output,
                             size_t index) {
  size_t source = 0, stride = 1;
  for (int32_t back = 1; back <= input.rank; ++back) {
    const size_t size = input.shape[input.rank - back], full = output.shape[output.rank - back];
    if (size > 1) source += index % full * stride;
    index /= full;
    stride *= size;
  }
  return source;
}

// Calls visit(output index, first input's index, second input's index).
template <typename Visit>
testgen_status ForEachPair(const testgen_call& call, Visit visit) {
  for (size_t i = 0, count = testgen_elements(&call.output); i < count; ++i) {
    visit(i, BroadcastIndex(call.input, call.output, i),
          BroadcastIndex(call.input2, call.output, i));
  }
  return TESTGEN_OK;
}

// first + sign * second.
template <typename Params>
testgen_status StoreSums(const testgen_call& call, const Params& params, int sign) {
  return ForEachPair(call, [&](size_t index, size_t first, size_t second) {
    if (IsFloat(call)) {
      const float a = Element<float>(call.input, first), b = Element<float>(call.input2, second);
      StoreClampedFloat(call, params, index, sign > 0 ? a + b : a - b);
      return;
    }
    const int64_t unit = int64_t{1} << params.left_shift;
    const int64_t a = Requantize(Centred(call.input, first) * unit, params.input_multiplier,
                                 params.input_shift, call.rounding);
    const int64_t b = Requantize(Centred(call.input2, second) * unit, params.input2_multiplier,
                                 params.input2_shift, call.rounding);
    StoreClampedCode(call, params, index, Scaled(call, params, a + sign * b));
  });
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_BROADCAST_H_
