// The logistic function, as TFLite Micro approximates it.
#include <math.h>

#include "fixed_point.h"

namespace testgen {
namespace reference {

inline int64_t NarrowLogistic(const testgen_logistic_params& params, int32_t x) {
  if (x <= -params.radius) return -128;
  if (x >= params.radius) return 127;
  const int32_t q4 = ToFixedPoint(x, params.multiplier, params.shift);
  if (q4 == 0) return 0;
  const int32_t positive = OneOverOnePlus(ExpOfNegative(q4 < 0 ? q4 : -q4, 4));
  return ShiftTiesAway(q4 > 0 ? positive : INT32_MAX - positive, 23) - 128;
}

inline int64_t WideLogistic(const testgen_logistic_params& params, int32_t x) {
  const int64_t steps = ToTableSteps(x, params.multiplier, params.shift);
  const int64_t positive = ShiftTiesUp(Sigmoid(steps, 9, 0x7FFF << 10), 10);
  return steps < 0 ? 32768 - positive : positive;
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_logistic(const testgen_call* call,
                                            const testgen_logistic_params* params) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    if (IsFloat(*call)) {
      StoreFloat(*call, i, 1 / (1 + expf(-Element<float>(call->input, i))));
      continue;
    }
    const int32_t x = Centred(call->input, i);
    StoreSaturated(
        *call, i,
        call->input.dtype == TESTGEN_INT8 ? NarrowLogistic(*params, x) : WideLogistic(*params, x));
  }
  return TESTGEN_OK;
}
