// The largest whole number that is not above x.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_floor(const testgen_call* call, const testgen_floor_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return floorf(x); });
}
