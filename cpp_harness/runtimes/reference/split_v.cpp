// Splitting into parts of given sizes, which the outputs' shapes have too.
#include "cut.h"
#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_split_v(const testgen_call* call,
                                           const testgen_split_v_params* params) {
  return testgen::reference::CutRows(*call, params->axis);
}
