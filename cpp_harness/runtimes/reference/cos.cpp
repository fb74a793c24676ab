// The cosine of an angle in radians.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_cos(const testgen_call* call, const testgen_cos_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return cosf(x); });
}
