// From codes or accumulators to codes of another scale, zero point or type.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_requantize(const testgen_call* call,
                                              const testgen_requantize_params* params) {
  using namespace testgen::reference;
  const double factor = static_cast<double>(call->input.scale[0]) / call->output.scale[0];
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    const int64_t sum = int64_t{Code(call->input, i)} - ZeroPoint(call->input);
    if (params->arithmetic == TESTGEN_ARITHMETIC_FIXED_POINT) {
      StoreSaturated(*call, i, Scaled(*call, *params, sum));
    } else {
      const double scaled = Clamp(rint(static_cast<double>(sum) * factor), -1e6, 1e6);
      StoreSaturated(*call, i, static_cast<int64_t>(scaled) + ZeroPoint(call->output));
    }
  }
  return TESTGEN_OK;
}
