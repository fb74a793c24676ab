// Pairs the elements of two inputs that broadcast, and combines them.
#ifndef TESTGEN_REFERENCE_BROADCAST_H_
#define TESTGEN_REFERENCE_BROADCAST_H_

#include <string.h>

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

// Stores combine(first, second), where all three tensors hold plain values of one type.
template <typename T, typename Combine>
testgen_status StoreEach(const testgen_call& call, Combine combine) {
  return ForEachPair(call, [&](size_t index, size_t first, size_t second) {
    static_cast<T*>(call.result)[index] =
        combine(Element<T>(call.input, first), Element<T>(call.input2, second));
  });
}

// Stores an input's element as it is.
inline void StoreCopy(const testgen_call& call, size_t index, const testgen_tensor& source,
                      size_t at) {
  const size_t size = testgen_bytes(&source) / testgen_elements(&source);
  memcpy(static_cast<char*>(call.result) + index * size,
         static_cast<const char*>(source.data) + at * size, size);
}

struct Operands {
  int64_t first, second;
};

// Two codes less their zero points, each shifted left and then scaled by its own multiplier.
template <typename Params>
Operands InCommonUnit(const testgen_call& call, const Params& params, size_t first, size_t second) {
  const int64_t unit = int64_t{1} << params.left_shift;
  return {Requantize(Centred(call.input, first) * unit, params.input_multiplier, params.input_shift,
                     call.rounding),
          Requantize(Centred(call.input2, second) * unit, params.input2_multiplier,
                     params.input2_shift, call.rounding)};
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
    const Operands terms = InCommonUnit(call, params, first, second);
    StoreClampedCode(call, params, index, Scaled(call, params, terms.first + sign * terms.second));
  });
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_BROADCAST_H_
