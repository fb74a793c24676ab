// Each row of the input is that row of every output in turn.
#ifndef TESTGEN_REFERENCE_CUT_H_
#define TESTGEN_REFERENCE_CUT_H_

#include <string.h>

#include "rows.h"

namespace testgen {
namespace reference {

inline testgen_status CutRows(const testgen_call& call, int32_t axis) {
  const size_t rows = RowCount(call.input, axis);
  const char* next = static_cast<const char*>(call.input.data);
  for (size_t row = 0; row < rows; ++row) {
    for (int32_t n = 0; n < call.output_count; ++n) {
      const size_t row_bytes = testgen_bytes(&call.outputs[n]) / rows;
      memcpy(static_cast<char*>(call.results[n]) + row * row_bytes, next, row_bytes);
      next += row_bytes;
    }
  }
  return TESTGEN_OK;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_CUT_H_
