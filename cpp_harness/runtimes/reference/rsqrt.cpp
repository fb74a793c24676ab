// One over the square root of x. In integers, a zero gives the largest code.
#include <math.h>

#include "fixed_point.h"

TESTGEN_API testgen_status testgen_rsqrt(const testgen_call* call,
                                         const testgen_rsqrt_params* params) {
  using namespace testgen::reference;
  if (IsFloat(*call)) return MapFloats(*call, [](float x) { return 1 / sqrtf(x); });
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    const int32_t x = Centred(call->input, i);
    const Factor inverse = InverseRoot(x);
    const int64_t root = ShiftTiesUp(inverse.multiplier, 11 - inverse.shift);  // 2^20 / sqrt(x)
    const int64_t y = Requantize(root, params->root_multiplier, params->root_shift, call->rounding);
    StoreSaturated(*call, i, x == 0 ? INT32_MAX : y + ZeroPoint(call->output));
  }
  return TESTGEN_OK;
}
