// The natural logarithm.
#include <math.h>

#include "output.h"

TESTGEN_API testgen_status testgen_log(const testgen_call* call, const testgen_log_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return logf(x); });
}
