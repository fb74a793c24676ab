// The negative of x.
#include "output.h"

TESTGEN_API testgen_status testgen_neg(const testgen_call* call, const testgen_neg_params*) {
  return testgen::reference::MapFloats(*call, [](float x) { return -x; });
}
