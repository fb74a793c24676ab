// Division, with broadcasting. Plain integers round toward zero.
#include "broadcast.h"
#include "fixed_point.h"

namespace {

// In the output's steps. Both operands are doubled until they fill 32 bits, and the dividend is
// then multiplied by the divisor's reciprocal.
int64_t ScaledQuotient(int64_t dividend, int64_t divisor, const testgen_div_params& params,
                       testgen_rounding rounding) {
  using namespace testgen::reference;
  if (dividend == 0) return 0;
  if (divisor < 0) return ScaledQuotient(-dividend, -divisor, params, rounding);
  const int64_t one = int64_t{1} << 31;
  int shift = params.quotient_shift - 31;
  for (; divisor < one; divisor *= 2) ++shift;
  for (; -one <= 2 * dividend && 2 * dividend < one; dividend *= 2) --shift;
  if (shift < -31) return 0;  // Less than half a step is left.
  const int32_t reciprocal = OneOverOnePlus(static_cast<int32_t>(divisor - one));
  return Requantize(Multiply(static_cast<int32_t>(dividend), reciprocal),
                    params.quotient_multiplier, shift, rounding);
}

}  // namespace

TESTGEN_API testgen_status testgen_div(const testgen_call* call, const testgen_div_params* params) {
  using namespace testgen::reference;
  if (IsFloat(*call)) {
    return StoreEach<float>(*call, [&](float a, float b) {
      return Clamp(a / b, params->clamp_float[0], params->clamp_float[1]);
    });
  }
  if (call->output.dtype == TESTGEN_INT32) {
    return StoreEach<int32_t>(*call, [&](int32_t a, int32_t b) {
      return Clamp<int32_t>(a / b, params->clamp[0], params->clamp[1]);
    });
  }
  return ForEachPair(*call, [&](size_t index, size_t first, size_t second) {
    const int64_t steps = ScaledQuotient(Centred(call->input, first), Centred(call->input2, second),
                                         *params, call->rounding);
    StoreClampedCode(*call, *params, index, steps + ZeroPoint(call->output));
  });
}
