// The logarithm of softmax along the last axis, as TFLite Micro approximates it.
#include <math.h>

#include "fixed_point.h"

namespace testgen {
namespace reference {

inline int BitLength(int32_t value) { return value == 0 ? 0 : 1 + BitLength(value / 2); }

// Q5 from Q12 of 1 or more. The value is 2^(quarters / 4) times a rest near 2^(-1/4).
inline int32_t LogFromOne(int32_t value) {
  const int32_t kCentre = 1805811301, kLogOfTwo = 1488522236;
  const int bits = BitLength(value), bits_below = BitLength(Multiply(value, kRootOfHalf));
  const bool is_high = bits_below == bits;  // Whether its leading bits are above sqrt(2).
  const int32_t leading = value << (31 - bits);
  const int32_t rest = is_high ? leading : Doubled(Multiply(leading, kRootOfHalf), 1);
  const int32_t quarters = 4 * (bits - 20) + (is_high ? 3 : 1);

  const int32_t offset = 2 * (rest - kCentre), square = Multiply(offset, offset);
  const int32_t mean = static_cast<int32_t>(ShiftTiesUp(int64_t{rest} + kCentre, 1));
  const int32_t above = Multiply(offset, rest) + Multiply(Multiply(offset, square), 117049297);
  const int32_t below = Multiply(mean, 1057819769 + offset + Multiply(square, 127690142)) +
                        Multiply(offset, 638450708);
  const int32_t quotient =
      Multiply(static_cast<int32_t>(ShiftTiesAway(above, 6)), OneOverOnePlus(below));
  return 2 * (Multiply(quarters << 23, kLogOfTwo) + quotient);
}

inline void FloatLogSoftmax(const testgen_call& call, const testgen_log_softmax_params&,
                            size_t first, size_t end) {
  const float* input = static_cast<const float*>(call.input.data);
  float largest = input[first], total = 0;
  for (size_t i = first; i < end; ++i) largest = fmaxf(input[i], largest);
  for (size_t i = first; i < end; ++i) total += expf(input[i] - largest);
  for (size_t i = first; i < end; ++i) StoreFloat(call, i, input[i] - largest - logf(total));
}

inline void IntegerLogSoftmax(const testgen_call& call, const testgen_log_softmax_params& params,
                              size_t first, size_t end) {
  int32_t largest = INT32_MIN, total = 0;
  for (size_t i = first; i < end; ++i) largest = Clamp(Code(call.input, i), largest, INT32_MAX);
  const auto counts = [&](size_t i) { return Code(call.input, i) - largest >= params.diff_min; };
  const auto in_q5 = [&](size_t i) {
    return ToFixedPoint(Code(call.input, i) - largest, params.multiplier, params.shift);
  };
  for (size_t i = first; i < end; ++i) {
    if (counts(i)) total += static_cast<int32_t>(ShiftTiesAway(ExpOfNegative(in_q5(i), 5), 12));
  }
  const int64_t log_of_total = LogFromOne(total);
  for (size_t i = first; i < end; ++i) {
    StoreSaturated(call, i, counts(i) ? ShiftTiesAway(in_q5(i) - log_of_total, 22) + 127 : -128);
  }
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_log_softmax(const testgen_call* call,
                                               const testgen_log_softmax_params* params) {
  using namespace testgen::reference;
  const size_t length = call->input.shape[call->input.rank - 1];
  for (size_t first = 0; first < testgen_elements(&call->input); first += length) {
    (IsFloat(*call) ? FloatLogSoftmax : IntegerLogSoftmax)(*call, *params, first, first + length);
  }
  return TESTGEN_OK;
}
