// Fills an output with copies of the input's elements, whatever their type.
#ifndef TESTGEN_REFERENCE_REARRANGE_H_
#define TESTGEN_REFERENCE_REARRANGE_H_

#include <string.h>

#include "testgen/operators.h"

namespace testgen {
namespace reference {

// Calls locate(to, from) for each output. Given its position on each axis in `to`, that sets its
// source's in `from`. A source that lies outside the input is padding, and is read from `fill`.
template <typename Locate>
testgen_status Rearrange(const testgen_call& call, Locate locate, const void* fill = nullptr) {
  const testgen_tensor &input = call.input, &output = call.output;
  const size_t count = testgen_elements(&output), width = testgen_bytes(&output) / count;
  for (size_t index = 0; index < count; ++index) {
    int32_t to[TESTGEN_MAX_RANK] = {}, from[TESTGEN_MAX_RANK] = {};
    size_t rest = index;
    for (int32_t axis = output.rank - 1; axis >= 0; --axis) {
      to[axis] = static_cast<int32_t>(rest % output.shape[axis]);
      rest /= output.shape[axis];
    }
    locate(to, from);
    size_t offset = 0;
    bool inside = true;
    for (int32_t axis = 0; axis < input.rank; ++axis) {
      inside = inside && from[axis] >= 0 && from[axis] < input.shape[axis];
      offset = offset * input.shape[axis] + from[axis];
    }
    const void* source = inside ? static_cast<const char*>(input.data) + offset * width : fill;
    if (source == nullptr) return testgen_because(TESTGEN_REFUSED, "a source outside the input");
    memcpy(static_cast<char*>(call.result) + index * width, source, width);
  }
  return TESTGEN_OK;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_REARRANGE_H_
