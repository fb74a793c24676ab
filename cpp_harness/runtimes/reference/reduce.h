// Walks the values that are reduced to each output.
#ifndef TESTGEN_REFERENCE_REDUCE_H_
#define TESTGEN_REFERENCE_REDUCE_H_

#include "output.h"

namespace testgen {
namespace reference {

// The offset of the element at `position`, counting along only the axes whose bits are set.
inline size_t OffsetAlong(const testgen_tensor& tensor, uint32_t axes, size_t position) {
  size_t offset = 0, stride = 1;
  for (int32_t axis = tensor.rank - 1; axis >= 0; stride *= tensor.shape[axis--]) {
    if (!(axes >> axis & 1)) continue;
    offset += position % tensor.shape[axis] * stride;
    position /= tensor.shape[axis];
  }
  return offset;
}

// The elements that differ only in their positions on some axes.
struct Line {
  const testgen_tensor& tensor;
  uint32_t axes;
  size_t first, count;

  size_t Offset(size_t step) const { return first + OffsetAlong(tensor, axes, step); }
};

// Calls visit(number, line) for each line along these axes, in the order of the other axes.
template <typename Visit>
testgen_status ForEachLine(const testgen_tensor& tensor, const int32_t* axes, int32_t axis_count,
                           Visit visit) {
  uint32_t along = 0;
  size_t count = 1;
  for (int32_t i = 0; i < axis_count; ++i) {
    along |= 1u << axes[i];
    count *= tensor.shape[axes[i]];
  }
  for (size_t number = 0, lines = testgen_elements(&tensor) / count; number < lines; ++number) {
    visit(number, Line{tensor, along, OffsetAlong(tensor, ~along, number), count});
  }
  return TESTGEN_OK;
}

inline float FloatSum(const Line& line) {
  float sum = 0;
  for (size_t step = 0; step < line.count; ++step) {
    sum += Element<float>(line.tensor, line.Offset(step));
  }
  return sum;
}

inline int64_t CentredSum(const Line& line) {
  int64_t sum = 0;
  for (size_t step = 0; step < line.count; ++step) sum += Centred(line.tensor, line.Offset(step));
  return sum;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_REDUCE_H_
