// Searches lines for their largest or smallest value.
#ifndef TESTGEN_REFERENCE_EXTREME_H_
#define TESTGEN_REFERENCE_EXTREME_H_

#include "reduce.h"

namespace testgen {
namespace reference {

enum Wanted { kLargest, kSmallest };

// A float holds every code exactly.
inline float ValueAt(const Line& line, size_t step) {
  const size_t at = line.Offset(step);
  return line.tensor.dtype == TESTGEN_FLOAT32 ? Element<float>(line.tensor, at)
                                              : static_cast<float>(Code(line.tensor, at));
}

// Among equal values, the first one's.
inline size_t StepOf(Wanted wanted, const Line& line) {
  size_t best = 0;
  for (size_t step = 1; step < line.count; ++step) {
    const float value = ValueAt(line, step), to_beat = ValueAt(line, best);
    if (wanted == kLargest ? value > to_beat : value < to_beat) best = step;
  }
  return best;
}

template <typename Params>
testgen_status StoreValues(Wanted wanted, const testgen_call& call, const Params& params) {
  return ForEachLine(call.input, params.axes, params.axis_count,
                     [&](size_t index, const Line& line) {
                       const float value = ValueAt(line, StepOf(wanted, line));
                       if (IsFloat(call)) {
                         StoreFloat(call, index, value);
                       } else {
                         StoreCode(call, index, static_cast<int32_t>(value));
                       }
                     });
}

inline testgen_status StorePositions(Wanted wanted, const testgen_call& call, int32_t axis) {
  return ForEachLine(call.input, &axis, 1, [&](size_t index, const Line& line) {
    static_cast<int32_t*>(call.result)[index] = static_cast<int32_t>(StepOf(wanted, line));
  });
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_EXTREME_H_
