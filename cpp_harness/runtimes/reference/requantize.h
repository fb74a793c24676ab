// Scales an accumulator by multiplier * 2^(shift - 31), under each rounding rule.
#ifndef TESTGEN_REFERENCE_REQUANTIZE_H_
#define TESTGEN_REFERENCE_REQUANTIZE_H_

#include "testgen/kernel.h"

namespace testgen {
namespace reference {

// floor(value / 2^bits), without shifting a negative number.
inline int64_t FloorShift(int64_t value, int bits) {
  return value >= 0 ? value >> bits : ~(~value >> bits);
}

// The top dropped bit decides, so ties go toward +infinity.
inline int64_t ShiftTiesUp(int64_t value, int bits) {
  return FloorShift(FloorShift(value, bits - 1) + 1, 1);
}

inline int64_t ShiftTiesAway(int64_t value, int bits) {
  if (bits == 0) return value;
  return ShiftTiesUp(value < 0 ? value - 1 : value, bits);
}

inline int64_t Requantize(int64_t sum, int32_t multiplier, int shift, testgen_rounding rounding) {
  if (rounding == TESTGEN_ROUNDING_REDUCED) {
    const int64_t reduced = multiplier >= 0x7FFF0000 ? 0x7FFF : ShiftTiesUp(multiplier, 16);
    return ShiftTiesUp(sum * reduced, 15 - shift);
  }
  if (rounding == TESTGEN_ROUNDING_SINGLE || shift >= 0) {
    return ShiftTiesUp(sum * multiplier, 31 - shift);
  }
  return ShiftTiesAway(ShiftTiesUp(sum * multiplier, 31), -shift);
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_REQUANTIZE_H_
