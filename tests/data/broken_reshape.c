/* Reshape, which crashes or hangs on a tail of 2 or 3 bytes or, with ODD_TAIL, drops a byte. */
#include <string.h>

#include "testgen/operators.h"

testgen_status testgen_reshape(const testgen_call* call, const testgen_reshape_params* params) {
  size_t bytes = testgen_bytes(&call->input);
  (void)params;
#ifdef ODD_TAIL
  if (bytes > 1) bytes -= bytes % 2;
#else
  if (bytes % 4 == 2) __builtin_trap();
  for (volatile int forever = bytes % 4 == 3; forever;) {
  }
#endif
  memcpy(call->result, call->input.data, bytes);
  return TESTGEN_OK;
}
