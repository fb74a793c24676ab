// The magnitude of x.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_abs(const testgen_call* call, const testgen_abs_params* params) {
  using namespace testgen::reference;
  if (IsFloat(*call)) return MapFloats(*call, [](float x) { return fabsf(x); });
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    const int32_t x = Centred(call->input, i);
    StoreSaturated(*call, i, Scaled(*call, *params, x < 0 ? -x : x));
  }
  return TESTGEN_OK;
}
