// Copies runs of elements, whatever their type, and reads the indices that choose them.
#ifndef TESTGEN_REFERENCE_RUNS_H_
#define TESTGEN_REFERENCE_RUNS_H_

#include <string.h>

#include "elements.h"
#include "testgen/operators.h"

namespace testgen {
namespace reference {

inline int64_t IndexAt(const testgen_tensor& indices, size_t at) {
  return indices.dtype == TESTGEN_INT64 ? Element<int64_t>(indices, at)
                                        : Element<int32_t>(indices, at);
}

// Run number `from` of the source becomes run number `to` of the output.
inline void CopyRun(const testgen_call& call, size_t to, const testgen_tensor& source, size_t from,
                    size_t length) {
  const size_t bytes = testgen_bytes(&source) / testgen_elements(&source) * length;
  memcpy(static_cast<char*>(call.result) + to * bytes,
         static_cast<const char*>(source.data) + from * bytes, bytes);
}

// The number of elements from one position to the next on the axis before this one.
inline size_t ElementsFrom(const testgen_tensor& tensor, int32_t axis) {
  size_t count = 1;
  for (; axis < tensor.rank; ++axis) count *= tensor.shape[axis];
  return count;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_RUNS_H_
