// The mean over some axes. For integers, the multiplier includes the division.
#include "reduce.h"

TESTGEN_API testgen_status testgen_mean(const testgen_call* call,
                                        const testgen_mean_params* params) {
  using namespace testgen::reference;
  return ForEachLine(call->input, params->axes, params->axis_count,
                     [&](size_t index, const Line& line) {
                       if (IsFloat(*call)) {
                         StoreFloat(*call, index, FloatSum(line) / static_cast<float>(line.count));
                       } else {
                         StoreSaturated(*call, index, Scaled(*call, *params, CentredSum(line)));
                       }
                     });
}
