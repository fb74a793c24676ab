// Sees a tensor as rows, each of which holds an axis and all the axes after it.
#ifndef TESTGEN_REFERENCE_ROWS_H_
#define TESTGEN_REFERENCE_ROWS_H_

#include "testgen/kernel.h"

namespace testgen {
namespace reference {

inline size_t RowCount(const testgen_tensor& tensor, int32_t axis) {
  size_t rows = 1;
  for (int32_t outer = 0; outer < axis; ++outer) rows *= static_cast<size_t>(tensor.shape[outer]);
  return rows;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_ROWS_H_
