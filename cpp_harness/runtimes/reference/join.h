// Each row of the output is that row of every input in turn.
#ifndef TESTGEN_REFERENCE_JOIN_H_
#define TESTGEN_REFERENCE_JOIN_H_

#include <string.h>

#include "rows.h"

namespace testgen {
namespace reference {

inline testgen_status JoinRows(const testgen_call& call, int32_t axis) {
  const size_t rows = RowCount(call.output, axis);
  char* next = static_cast<char*>(call.result);
  for (size_t row = 0; row < rows; ++row) {
    for (int32_t n = 0; n < call.input_count; ++n) {
      const size_t row_bytes = testgen_bytes(&call.inputs[n]) / rows;
      memcpy(next, static_cast<const char*>(call.inputs[n].data) + row * row_bytes, row_bytes);
      next += row_bytes;
    }
  }
  return TESTGEN_OK;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_JOIN_H_
