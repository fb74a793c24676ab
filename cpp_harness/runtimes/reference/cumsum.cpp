// Running sums along an axis.
#include "reduce.h"

namespace testgen {
namespace reference {

// Double rounding keeps some bits of fraction after the multiplication, and then rounds those away.
inline int64_t ScaledSum(int64_t sum, const testgen_cumsum_params& params,
                         testgen_rounding rounding) {
  const int kept = rounding == TESTGEN_ROUNDING_DOUBLE ? params.fraction_bits : params.shift;
  return ShiftTiesAway(ShiftTiesUp(sum * params.multiplier, 31 - kept), kept - params.shift);
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_cumsum(const testgen_call* call,
                                          const testgen_cumsum_params* params) {
  using namespace testgen::reference;
  return ForEachLine(call->input, &params->axis, 1, [&](size_t, const Line& line) {
    float real_sum = 0;
    int64_t sum = 0;
    for (size_t step = 0; step < line.count; ++step) {
      const size_t at = line.Offset(params->reverse ? line.count - 1 - step : step);
      if (IsFloat(*call)) {
        const float before = real_sum;
        real_sum += Element<float>(call->input, at);
        StoreFloat(*call, at, params->exclusive ? before : real_sum);
      } else {
        const int64_t before = sum;
        sum += Centred(call->input, at);
        const int64_t scaled = ScaledSum(params->exclusive ? before : sum, *params, call->rounding);
        StoreSaturated(*call, at, scaled + ZeroPoint(call->output));
      }
    }
  });
}
