// The square root.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_sqrt(const testgen_call* call, const testgen_sqrt_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return sqrtf(x); });
}
