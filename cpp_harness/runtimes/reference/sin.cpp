// The sine of an angle in radians.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_sin(const testgen_call* call, const testgen_sin_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return sinf(x); });
}
