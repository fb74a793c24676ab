// Padding with one value.
#ifndef TESTGEN_REFERENCE_PADDING_H_
#define TESTGEN_REFERENCE_PADDING_H_

#include "rearrange.h"

namespace testgen {
namespace reference {

// Every target is little-endian, so its first bytes stand for 0 in the tensor's own type.
inline int32_t BitsOfZero(const testgen_tensor& tensor) {
  return tensor.dtype == TESTGEN_FLOAT32 ? 0 : tensor.zero_point[0];
}

inline testgen_status PadWith(const testgen_call& call, const int32_t* paddings, const void* fill) {
  const auto locate = [&](const int32_t* to, int32_t* from) {
    for (int32_t axis = 0; axis < call.input.rank; ++axis) {
      from[axis] = to[axis] - paddings[2 * axis];
    }
  };
  return Rearrange(call, locate, fill);
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_PADDING_H_
