// Softmax along the last axis, as TFLite Micro approximates it.
#include <math.h>

#include "fixed_point.h"

namespace testgen {
namespace reference {

inline void FloatSoftmax(const testgen_call& call, const testgen_softmax_params& params,
                         size_t first, size_t end) {
  const float* input = static_cast<const float*>(call.input.data);
  float* output = static_cast<float*>(call.result);
  float largest = input[first], total = 0;
  for (size_t i = first; i < end; ++i) largest = input[i] > largest ? input[i] : largest;
  for (size_t i = first; i < end; ++i)
    total += output[i] = expf((input[i] - largest) * params.beta);
  for (size_t i = first; i < end; ++i) output[i] /= total;
}

// Q0.31 for int8, and Q0.15 for int16.
inline int32_t Power(const testgen_call& call, const testgen_softmax_params& params,
                     int32_t difference) {
  if (call.input.dtype == TESTGEN_INT16) {
    const int64_t scaled = Requantize(difference, params.multiplier, params.shift, call.rounding);
    return Interpolated(testgen_exp_table, scaled + 32767);
  }
  if (difference < params.diff_min) return 0;
  return ExpOfNegative(ToFixedPoint(difference, params.multiplier, params.shift), 5);
}

inline void IntegerSoftmax(const testgen_call& call, const testgen_softmax_params& params,
                           size_t first, size_t end) {
  const bool wide = call.input.dtype == TESTGEN_INT16;
  int32_t largest = INT32_MIN;
  for (size_t i = first; i < end; ++i)
    largest = Clamp<int32_t>(Code(call.input, i), largest, INT32_MAX);
  int64_t total = 0;
  for (size_t i = first; i < end; ++i) {
    total += ShiftTiesAway(Power(call, params, Code(call.input, i) - largest), wide ? 0 : 12);
  }
  int bits = 0;
  while (total >> bits) ++bits;
  // total / 2^(bits - 1) lies from 1 to 2.
  const int32_t reciprocal =
      wide ? Interpolated(testgen_reciprocal_table,
                          ShiftTiesUp(total << (31 - bits), 14) - 3 * 32768)
           : OneOverOnePlus(static_cast<int32_t>((total << 24 >> (bits - 8)) - (int64_t{1} << 31)));
  const int output_bits = call.output.dtype == TESTGEN_INT16 ? 16 : 8;
  for (size_t i = first; i < end; ++i) {
    const int32_t power = Power(call, params, Code(call.input, i) - largest);
    StoreSaturated(call, i,
                   wide ? ShiftTiesUp(int64_t{power} * reciprocal, bits - 1)
                        : ShiftTiesAway(Multiply(power, reciprocal), bits + 11 - output_bits) +
                              ZeroPoint(call.output));
  }
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_softmax(const testgen_call* call,
                                           const testgen_softmax_params* params) {
  using namespace testgen::reference;
  const size_t length = call->input.shape[call->input.rank - 1];
  for (size_t first = 0; first < testgen_elements(&call->input); first += length) {
    (IsFloat(*call) ? FloatSoftmax : IntegerSoftmax)(*call, *params, first, first + length);
  }
  return TESTGEN_OK;
}
