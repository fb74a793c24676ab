// Splitting: each row of the input is that row of every output in turn.
#include <string.h>

#include "rows.h"
#include "testgen/operators.h"

TESTGEN_API testgen_status testgen_split(const testgen_call* call,
                                         const testgen_split_params* params) {
  const size_t rows = testgen::reference::RowCount(call->input, params->axis);
  const char* next = static_cast<const char*>(call->input.data);
  for (size_t row = 0; row < rows; ++row) {
    for (int32_t n = 0; n < call->output_count; ++n) {
      const size_t row_bytes = testgen_bytes(&call->outputs[n]) / rows;
      memcpy(static_cast<char*>(call->results[n]) + row * row_bytes, next, row_bytes);
      next += row_bytes;
    }
  }
  return TESTGEN_OK;
}
