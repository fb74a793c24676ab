// Concatenation joins the inputs along an axis that they have.
#include "join.h"
#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_concatenation(const testgen_call* call,
                                                 const testgen_concatenation_params* params) {
  return testgen::reference::JoinRows(*call, params->axis);
}
