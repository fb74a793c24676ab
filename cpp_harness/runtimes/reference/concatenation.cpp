// Concatenation: each row of the output is that row of every input in turn.
#include <string.h>

#include "rows.h"
#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_concatenation(const testgen_call* call,
                                                 const testgen_concatenation_params* params) {
  const size_t rows = testgen::reference::RowCount(call->output, params->axis);
  char* next = static_cast<char*>(call->result);
  for (size_t row = 0; row < rows; ++row) {
    for (int32_t n = 0; n < call->input_count; ++n) {
      const size_t row_bytes = testgen_bytes(&call->inputs[n]) / rows;
      memcpy(next, static_cast<const char*>(call->inputs[n].data) + row * row_bytes, row_bytes);
      next += row_bytes;
    }
  }
  return TESTGEN_OK;
}
