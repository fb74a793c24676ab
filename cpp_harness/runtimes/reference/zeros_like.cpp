// Zeros in the input's shape. A quantized output gets code 0, whatever its zero point.
#include <string.h>

#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_zeros_like(const testgen_call* call,
                                              const testgen_zeros_like_params*) {
  memset(call->result, 0, testgen_bytes(&call->output));
  return TESTGEN_OK;
}
