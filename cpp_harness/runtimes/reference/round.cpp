// The nearest whole number, with ties to even.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_round(const testgen_call* call, const testgen_round_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return rintf(x); });
}
