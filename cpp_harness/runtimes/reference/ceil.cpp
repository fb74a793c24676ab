// The smallest whole number that is not below x.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_ceil(const testgen_call* call, const testgen_ceil_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return ceilf(x); });
}
