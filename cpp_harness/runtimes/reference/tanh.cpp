// The hyperbolic tangent, as TFLite Micro approximates it.
#include <math.h>

#include "fixed_point.h"

namespace testgen {
namespace reference {

// (1 - e) / (1 + e) with e = exp(-2|x|). Read as Q5, the bits of a Q4 value are twice that value.
inline int64_t NarrowTanh(const testgen_tanh_params& params, int32_t x) {
  if (x <= -params.radius) return -128;
  if (x >= params.radius) return 127;
  const int32_t q4 = ToFixedPoint(x, params.multiplier, params.shift);
  if (q4 == 0) return 0;
  const int32_t power = ExpOfNegative(q4 < 0 ? q4 : -q4, 5);
  const int64_t positive = ShiftTiesAway(Doubled(TwoOverOnePlus(power) - (1 << 29), 2), 24);
  return q4 < 0 ? -positive : positive;
}

inline int64_t WideTanh(const testgen_tanh_params& params, int32_t x) {
  const int64_t steps = ToTableSteps(x, params.multiplier, params.shift);
  const int64_t positive = ShiftTiesUp(Sigmoid(steps, 8, 0xFFFF << 8), 8) - 32768;
  return steps < 0 ? -positive : positive;
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_tanh(const testgen_call* call,
                                        const testgen_tanh_params* params) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    if (IsFloat(*call)) {
      StoreFloat(*call, i, tanhf(Element<float>(call->input, i)));
      continue;
    }
    const int32_t x = Centred(call->input, i);
    StoreSaturated(
        *call, i,
        call->input.dtype == TESTGEN_INT8 ? NarrowTanh(*params, x) : WideTanh(*params, x));
  }
  return TESTGEN_OK;
}
