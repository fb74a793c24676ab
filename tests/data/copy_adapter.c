/* Reshape, through the function in copy_with_paths.c. */
#include "testgen/operators.h"

void copy_bytes(char* to, const char* from, size_t bytes);

testgen_status testgen_reshape(const testgen_call* call, const testgen_reshape_params* params) {
  (void)params;
  copy_bytes((char*)call->result, (const char*)call->input.data, testgen_bytes(&call->input));
  return TESTGEN_OK;
}
