// Adding an axis of size 1 leaves the values as they lie.
#include <string.h>

#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_expand_dims(const testgen_call* call,
                                               const testgen_expand_dims_params*) {
  memcpy(call->result, call->input.data, testgen_bytes(&call->input));
  return TESTGEN_OK;
}
