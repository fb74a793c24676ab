// Packing joins the inputs along a new axis.
#include "join.h"
#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_pack(const testgen_call* call,
                                        const testgen_pack_params* params) {
  return testgen::reference::JoinRows(*call, params->axis);
}
