// Reshaping copies the values as they lie.
#include <string.h>

#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_reshape(const testgen_call* call,
                                           const testgen_reshape_params*) {
  memcpy(call->result, call->input.data, testgen_bytes(&call->input));
  return TESTGEN_OK;
}
