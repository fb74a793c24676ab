// e to the power of x.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_exp(const testgen_call* call, const testgen_exp_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return expf(x); });
}
