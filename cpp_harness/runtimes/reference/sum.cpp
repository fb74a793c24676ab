// The sum over some axes.
#include "reduce.h"

TESTGEN_API testgen_status testgen_sum(const testgen_call* call, const testgen_sum_params* params) {
  using namespace testgen::reference;
  return ForEachLine(call->input, params->axes, params->axis_count,
                     [&](size_t index, const Line& line) {
                       if (IsFloat(*call)) {
                         StoreFloat(*call, index, FloatSum(line));
                       } else {
                         StoreSaturated(*call, index, Scaled(*call, *params, CentredSum(line)));
                       }
                     });
}
