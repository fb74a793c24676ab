// Hard swish: x times a gate that rises in a line from 0 at x = -3 to 1 at x = 3.
#include "output.h"

namespace {

constexpr int64_t kOne = 32768;  // In Q15.

int64_t Within16Bits(int64_t value) {
  return value < -kOne ? -kOne : value >= kOne ? kOne - 1 : value;
}

// Ties go up.
int64_t TimesQ15(int64_t value, int32_t multiplier) {
  return (value * multiplier + kOne / 2) >> 15;
}

// Ties go away from zero.
int64_t OverPowerOfTwo(int64_t value, int32_t bits) {
  const int64_t divisor = int64_t{1} << bits;
  return (value + (value < 0 ? -divisor : divisor) / 2) / divisor;
}

// From 0 to just under 1, in Q15.
int64_t Gate(int64_t wide, int32_t multiplier, int32_t shift) {
  // TFLite rounds with a mask of 16 bits, so what it shifts further becomes 1 or -1.
  if (shift < -15) return (kOne + (TimesQ15(wide, multiplier) < 0 ? -1 : 1)) / 2;
  if (shift <= 0) return (kOne + OverPowerOfTwo(TimesQ15(wide, multiplier), -shift)) / 2;
  // The multiplier is at least a half, so what saturates before it does so again when doubled.
  const int64_t shifted = Within16Bits(wide * (shift > 16 ? kOne : int64_t{1} << (shift - 1)));
  return (kOne + Within16Bits(2 * TimesQ15(shifted, multiplier))) / 2;
}

}  // namespace

TESTGEN_API testgen_status testgen_hard_swish(const testgen_call* call,
                                              const testgen_hard_swish_params* params) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    if (IsFloat(*call)) {
      const float x = Element<float>(call->input, i);
      StoreFloat(*call, i, x * (x <= -3 ? 0 : x >= 3 ? 6 : x + 3) / 6);
      continue;
    }
    const int64_t wide = Centred(call->input, i) * 128;
    const int64_t gate = Gate(wide, params->gate_multiplier, params->gate_shift);
    // This division rounds towards zero.
    const int64_t gated = TimesQ15(wide, params->output_multiplier) * gate / kOne;
    const int64_t y = OverPowerOfTwo(gated, -params->output_shift);
    StoreSaturated(*call, i, y + ZeroPoint(call->output));
  }
  return TESTGEN_OK;
}
