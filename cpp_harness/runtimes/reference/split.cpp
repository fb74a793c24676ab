// Splitting cuts the input into equal parts along an axis.
#include "cut.h"
#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_split(const testgen_call* call,
                                         const testgen_split_params* params) {
  return testgen::reference::CutRows(*call, params->axis);
}
