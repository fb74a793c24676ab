// One output of an operator that sums input x weight products.
#ifndef TESTGEN_REFERENCE_WEIGHTED_H_
#define TESTGEN_REFERENCE_WEIGHTED_H_

#include "output.h"

namespace testgen {
namespace reference {

struct FloatSum {
  const testgen_call& call;
  float total;
  void operator()(size_t input, size_t filter, size_t count) {
    for (size_t i = 0; i < count; ++i)
      total += Element<float>(call.input, input + i) * Element<float>(call.filter, filter + i);
  }
};

struct IntegerSum {
  const testgen_call& call;
  int32_t input_zero, filter_zero;
  int64_t total;
  void operator()(size_t input, size_t filter, size_t count) {
    for (; count > 0; --count, ++input, ++filter)
      total += (Code(call.input, input) - input_zero) * (Code(call.filter, filter) - filter_zero);
  }
};

// The usual types get a loop of their own. Compilers vectorize its blocks of 16.
struct Int8Sum {
  const int8_t *inputs, *filter;
  int32_t input_zero, filter_zero;
  int64_t total;
  int32_t Product(size_t input, size_t weight) const {
    return static_cast<int16_t>(inputs[input] - input_zero) *
           static_cast<int16_t>(filter[weight] - filter_zero);
  }
  void operator()(size_t input, size_t weight, size_t count) {
    for (; count >= 16; count -= 16, input += 16, weight += 16) {
      int32_t block = 0;
      for (size_t i = 0; i < 16; ++i) block += Product(input + i, weight + i);
      total += block;
    }
    for (size_t i = 0; i < count; ++i) total += Product(input + i, weight + i);
  }
};

struct ByMultiplier {
  template <typename Params>
  static int64_t Scale(const testgen_call& call, const Params& params, int32_t channel,
                       int64_t sum) {
    return Requantize(sum, params.multiplier[channel], params.shift[channel], call.rounding);
  }
};

// products(add) calls add(input index, filter index, count) for each run of this output's products.
template <typename Scaling = ByMultiplier, typename Params, typename Products>
void StoreWeightedSum(const testgen_call& call, const Params& params, size_t index, int32_t channel,
                      const Products& products) {
  if (IsFloat(call)) {
    FloatSum sum = {call, 0};
    products(sum);
    if (call.bias.data != nullptr) sum.total += Element<float>(call.bias, channel);
    StoreClampedFloat(call, params, index, sum.total);
    return;
  }
  IntegerSum sum = {call, ZeroPoint(call.input), ZeroPoint(call.filter, channel),
                    IntegerBias(call.bias, channel)};
  if (call.input.dtype == TESTGEN_INT8 && call.filter.dtype == TESTGEN_INT8) {
    Int8Sum narrow = {static_cast<const int8_t*>(call.input.data),
                      static_cast<const int8_t*>(call.filter.data), sum.input_zero, sum.filter_zero,
                      sum.total};
    products(narrow);
    sum.total = narrow.total;
  } else {
    products(sum);
  }
  const int64_t scaled = Scaling::Scale(call, params, channel, sum.total);
  StoreClampedCode(call, params, index, scaled + ZeroPoint(call.output));
}

// For an NHWC output. Products is made of the call, the params and the pixel.
// As one function, it needs less of a small chip's stack.
template <typename Products, typename Params>
__attribute__((flatten)) testgen_status StoreWeightedImage(const testgen_call& call,
                                                           const Params& params) {
  ForEachPixel(call.output, [&](size_t index, const Pixel& at) {
    StoreWeightedSum(call, params, index, at.channel, Products{call, params, at});
  });
  return TESTGEN_OK;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_WEIGHTED_H_
