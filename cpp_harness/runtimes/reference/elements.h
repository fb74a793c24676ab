// Reads and writes single elements, whatever a tensor's type.
#ifndef TESTGEN_REFERENCE_ELEMENTS_H_
#define TESTGEN_REFERENCE_ELEMENTS_H_

#include "testgen/kernel.h"

namespace testgen {
namespace reference {

template <typename T>
T Element(const testgen_tensor& tensor, size_t index) {
  return static_cast<const T*>(tensor.data)[index];
}

inline int32_t Code(const testgen_tensor& tensor, size_t index) {
  switch (tensor.dtype) {
    case TESTGEN_INT4: {
      const int nibble = (Element<uint8_t>(tensor, index / 2) >> (index % 2 * 4)) & 15;
      return nibble < 8 ? nibble : nibble - 16;
    }
    case TESTGEN_INT8:
      return Element<int8_t>(tensor, index);
    case TESTGEN_UINT8:
      return Element<uint8_t>(tensor, index);
    case TESTGEN_INT16:
      return Element<int16_t>(tensor, index);
    default:
      return Element<int32_t>(tensor, index);
  }
}

inline int32_t ZeroPoint(const testgen_tensor& tensor, int32_t channel = 0) {
  return tensor.zero_point[tensor.scale_count > 1 ? channel : 0];
}

inline int64_t IntegerBias(const testgen_tensor& bias, size_t channel) {
  if (bias.data == nullptr) return 0;
  return bias.dtype == TESTGEN_INT64 ? Element<int64_t>(bias, channel) : Code(bias, channel);
}

inline void StoreCode(const testgen_call& call, size_t index, int64_t code) {
  if (call.output.dtype == TESTGEN_INT16) {
    static_cast<int16_t*>(call.result)[index] = static_cast<int16_t>(code);
  } else {
    static_cast<uint8_t*>(call.result)[index] = static_cast<uint8_t>(code);
  }
}

template <typename T>
T Clamp(T value, T lowest, T highest) {
  return value < lowest ? lowest : value > highest ? highest : value;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_ELEMENTS_H_
