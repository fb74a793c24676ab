// The exponential, reciprocal, root and tables of the integer kernels. Qm has m integer bits.
#ifndef TESTGEN_REFERENCE_FIXED_POINT_H_
#define TESTGEN_REFERENCE_FIXED_POINT_H_

#include "output.h"
#include "testgen/tables.h"

namespace testgen {
namespace reference {

// Qm x Qn gives Q(m + n).
inline int32_t Multiply(int32_t first, int32_t second) {
  return static_cast<int32_t>(ShiftTiesUp(int64_t{first} * second, 31));
}

inline int32_t Doubled(int32_t value, int times) {
  return static_cast<int32_t>(Clamp<int64_t>(int64_t{value} * (1 << times), INT32_MIN, INT32_MAX));
}

inline int32_t ToFixedPoint(int32_t steps, int32_t multiplier, int shift) {
  if (steps == 0) return 0;  // The only value that a shift of 31 is used with.
  return static_cast<int32_t>(Requantize(steps, multiplier, shift, TESTGEN_ROUNDING_DOUBLE));
}

// Q0 from a value up to 0. It is split into whole quarters, and a rest in [-1/4, 0).
inline int32_t ExpOfNegative(int32_t value, int integer_bits) {
  // exp(-1/4), exp(-1/2), exp(-1), and so on.
  static const int32_t kPowers[] = {1672461947, 1302514674, 790015084, 290630308,
                                    39332535,   720401,     242};
  const int32_t kExpOfMinusEighth = 1895147668, kThird = 715827883;
  if (value == 0) return INT32_MAX;
  const int64_t quarter = int64_t{1} << (29 - integer_bits);
  int64_t quarters = (-int64_t{value} - 1) / quarter;
  const int32_t x =
      static_cast<int32_t>((value + quarters * quarter) * (1 << integer_bits)) + (1 << 28);
  const int32_t square = Multiply(x, x);
  const int32_t fourth = static_cast<int32_t>(ShiftTiesAway(Multiply(square, square), 2));
  const int32_t series = static_cast<int32_t>(
      ShiftTiesAway(Multiply(fourth + Multiply(square, x), kThird) + square, 1));
  int32_t result = kExpOfMinusEighth + Multiply(kExpOfMinusEighth, x + series);
  for (const int32_t* power = kPowers; quarters != 0; quarters /= 2, ++power) {
    if (quarters % 2) result = Multiply(result, *power);
  }
  return result;
}

// Q2 from Q0 in [0, 1]: three of Newton's steps from 48/17 - 32/17 d.
inline int32_t TwoOverOnePlus(int32_t value) {
  const int32_t denominator = value / 2 + (1 << 30);
  int32_t x = 1515870810 + Multiply(denominator, -1010580540);
  for (int step = 0; step < 3; ++step)
    x += Doubled(Multiply(x, (1 << 29) - Multiply(denominator, x)), 2);
  return x;
}

inline int32_t OneOverOnePlus(int32_t value) { return Doubled(TwoOverOnePlus(value), 1); }

const int32_t kRootOfHalf = 1518500250;

struct Factor {
  int32_t multiplier;
  int shift;
};

// 1 / sqrt(value), by five of Newton's steps in Q3. 0 counts as 1.
inline Factor InverseRoot(int32_t value) {
  if (value <= 1) return {INT32_MAX, 0};
  int shift = -11;
  for (; value >= 1 << 29; value /= 4) --shift;
  for (; value < 1 << 27; value *= 4) ++shift;
  const int32_t half = (value / 2 + 1) / 2;
  int32_t x = 1 << 28;
  for (int step = 0; step < 5; ++step) {
    const int32_t cube = Doubled(Multiply(Multiply(x, x), x), 6);
    x = Doubled(Multiply(3 << 27, x) - Multiply(half, cube), 3);
  }
  x = Multiply(x, kRootOfHalf);
  return shift > 0 ? Factor{x << shift, 0} : Factor{x, shift};
}

// To multiples of 1/12288.
inline int64_t ToTableSteps(int32_t code, int32_t multiplier, int shift) {
  const int64_t product = int64_t{code} * multiplier;
  return shift == 0 ? product : ShiftTiesUp(product, -shift);
}

// The table at |steps| / 2^fraction_bits, times 2^fraction_bits.
inline int64_t Sigmoid(int64_t steps, int fraction_bits, int32_t beyond) {
  const int64_t magnitude = steps < 0 ? -steps : steps, one = 1 << fraction_bits;
  if (magnitude >= 255 * one) return beyond;
  const uint16_t* entry = testgen_sigmoid_table + (magnitude >> fraction_bits);
  return entry[0] * one + (magnitude & (one - 1)) * (entry[1] - entry[0]);
}

inline int32_t Interpolated(const int16_t* table, int64_t value) {
  const int32_t position = static_cast<int32_t>(Clamp<int64_t>(value + 32768, 0, 65535));
  const int16_t* entry = table + position / 128;
  return entry[0] + static_cast<int32_t>(ShiftTiesUp((entry[1] - entry[0]) * (position % 128), 7));
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_FIXED_POINT_H_
