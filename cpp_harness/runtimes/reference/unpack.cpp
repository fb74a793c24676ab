// Unpacking makes an output of each position along an axis.
#include "cut.h"
#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_unpack(const testgen_call* call,
                                          const testgen_unpack_params* params) {
  return testgen::reference::CutRows(*call, params->axis);
}
