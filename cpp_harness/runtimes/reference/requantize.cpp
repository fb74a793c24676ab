// From codes or accumulators to codes of another scale, zero point or type.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_requantize(const testgen_call* call,
                                              const testgen_requantize_params* params) {
  using namespace testgen::reference;
  const double factor = static_cast<double>(call->input.scale[0]) / call->output.scale[0];
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    const int64_t sum = int64_t{Code(call->input, i)} - ZeroPoint(call->input);
    int64_t code;
    if (params->arithmetic == TESTGEN_ARITHMETIC_FIXED_POINT) {
      code = Scaled(*call, *params, sum);
    } else {
      const double scaled = Clamp(rint(static_cast<double>(sum) * factor), -1e12, 1e12);
      code = static_cast<int64_t>(scaled) + ZeroPoint(call->output);
    }
    if (call->output.dtype == TESTGEN_INT32) {
      code = Clamp<int64_t>(code, INT32_MIN, INT32_MAX);
      static_cast<int32_t*>(call->result)[i] = static_cast<int32_t>(code);
    } else {
      StoreSaturated(*call, i, code);
    }
  }
  return TESTGEN_OK;
}
