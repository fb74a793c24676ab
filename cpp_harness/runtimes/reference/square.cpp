// x times x.
#include "output.h"

TESTGEN_API testgen_status testgen_square(const testgen_call* call, const testgen_square_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return x * x; });
}
