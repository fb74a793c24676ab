// One kernel for each formula by which a framework turns a float32 into a code, or back.
#ifndef TESTGEN_REFERENCE_FORMULAS_H_
#define TESTGEN_REFERENCE_FORMULAS_H_

#include <math.h>

#include "output.h"

namespace testgen {
namespace reference {

// A compiler may not fuse this with the addition that follows, which would round once less.
inline float Product(float first, float second) {
  const volatile float product = first * second;
  return product;
}

// Counts steps up from the lowest code's value, with ties upward.
template <typename ToSteps>
float Nudged(float x, float scale, float zero, const int32_t* codes, ToSteps steps) {
  const float low = Product(static_cast<float>(codes[0]) - zero, scale);
  const float high = Product(static_cast<float>(codes[1]) - zero, scale);
  return floorf(steps(Clamp(x, low, high) - low) - floorf(steps(-low) + 0.5f) + 0.5f) + zero;
}

inline float SmallFloatMagnitude(int32_t code, int exponent_bits, int mantissa_bits) {
  const int32_t exponent = code >> mantissa_bits, one = 1 << mantissa_bits;
  const int32_t significand = code % one + (exponent > 0 ? one : 0);
  const int bias = (1 << (exponent_bits - 1)) - 1;
  return ldexpf(static_cast<float>(significand),
                (exponent > 0 ? exponent : 1) - bias - mantissa_bits);
}

inline int32_t EncodeSmallFloat(float x, int exponent_bits, int mantissa_bits) {
  const int32_t sign = 1 << (exponent_bits + mantissa_bits);
  int32_t code = 0;
  for (int32_t step = sign / 2; step > 0; step /= 2) {
    const float tie = (SmallFloatMagnitude(code + step - 1, exponent_bits, mantissa_bits) +
                       SmallFloatMagnitude(code + step, exponent_bits, mantissa_bits)) /
                      2;
    if (fabsf(x) > tie || (fabsf(x) == tie && (code + step) % 2 == 0)) code += step;
  }
  return copysignf(1, x) < 0 ? sign + code : code;
}

template <typename Params>
float Unclamped(const Params& params, float x, float scale, float reciprocal, float zero) {
  switch (params.encoding) {
    case TESTGEN_ENCODING_DIVIDE_AWAY:
      return roundf(x / scale) + zero;
    case TESTGEN_ENCODING_MULTIPLY_AWAY:
      return roundf(x * reciprocal) + zero;
    case TESTGEN_ENCODING_DIVIDE_EVEN:
      return rintf(x / scale) + zero;
    case TESTGEN_ENCODING_OFFSET_EVEN:
      return rintf(x / scale + zero);
    case TESTGEN_ENCODING_MULTIPLY_EVEN:
      return rintf(Product(x, reciprocal) + zero);
    case TESTGEN_ENCODING_TRUNCATE:
      return truncf(x / scale + zero);
    case TESTGEN_ENCODING_NUDGED_MULTIPLY:
      return Nudged(x, scale, zero, params.codes, [=](float v) { return Product(v, reciprocal); });
    case TESTGEN_ENCODING_NUDGED_DIVIDE:
      return Nudged(x, scale, zero, params.codes, [=](float v) { return v / scale; });
    case TESTGEN_ENCODING_SMALL_FLOAT:
      break;
  }
  return static_cast<float>(EncodeSmallFloat(x, params.exponent_bits, params.mantissa_bits));
}

template <typename Params>
int32_t Encode(const Params& params, float x, float scale, float reciprocal, int32_t zero_point) {
  const float code = Unclamped(params, x, scale, reciprocal, static_cast<float>(zero_point));
  return static_cast<int32_t>(
      Clamp(code, static_cast<float>(params.codes[0]), static_cast<float>(params.codes[1])));
}

template <typename Params>
float Decode(const Params& params, int32_t code, size_t channel, float scale, int32_t zero_point) {
  if (params.decoding == TESTGEN_DECODING_AFFINE) {
    return static_cast<float>(static_cast<double>(int64_t{code} - zero_point) * scale);
  }
  if (params.decoding == TESTGEN_DECODING_BY_MAXIMUM) {
    return static_cast<float>(code) * params.maximum[channel] / static_cast<float>(params.codes[1]);
  }
  const int32_t sign = 1 << (params.exponent_bits + params.mantissa_bits);
  const float magnitude =
      SmallFloatMagnitude(code % sign, params.exponent_bits, params.mantissa_bits);
  return code >= sign ? -magnitude : magnitude;
}

// Which scale serves this element. Groups run over a channel's values in the order that they lie.
template <typename Params>
size_t ScaleIndex(const testgen_tensor& tensor, const Params& params, size_t index) {
  if (params.axis < 0) return 0;
  size_t inner = 1;
  for (int32_t axis = params.axis + 1; axis < tensor.rank; ++axis) inner *= tensor.shape[axis];
  const size_t channels = tensor.shape[params.axis], channel = index / inner % channels;
  if (params.group_size == 0) return channel;
  const size_t groups = (testgen_elements(&tensor) / channels - 1) / params.group_size + 1;
  return channel * groups + (index / inner / channels * inner + index % inner) / params.group_size;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_FORMULAS_H_
