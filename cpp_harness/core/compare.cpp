#include "testgen/compare.h"

#include <string.h>

namespace testgen {

template <typename T>
static float Load(const void* data, size_t index) {
  T value;
  memcpy(&value, static_cast<const char*>(data) + index * sizeof(T), sizeof(T));
  return static_cast<float>(value);
}

static float ValueAt(testgen_dtype dtype, const void* data, size_t index) {
  switch (dtype) {
    case TESTGEN_FLOAT32:
      return Load<float>(data, index);
    case TESTGEN_UINT8:
      return Load<uint8_t>(data, index);
    case TESTGEN_INT16:
      return Load<int16_t>(data, index);
    default:
      return Load<int8_t>(data, index);
  }
}

static float Difference(const testgen_tensor& expected, const void* actual, size_t index) {
  const float wanted = ValueAt(expected.dtype, expected.data, index);
  const float got = ValueAt(expected.dtype, actual, index);
  return got < wanted ? wanted - got : got - wanted;
}

static void WriteCoordinates(const testgen_tensor& tensor, size_t index, Text& report) {
  size_t stride = testgen_elements(&tensor);
  report << '[';
  for (int32_t axis = 0; axis < tensor.rank; ++axis) {
    stride /= static_cast<size_t>(tensor.shape[axis]);
    report << (axis == 0 ? "" : ",") << index / stride;
    index %= stride;
  }
  report << ']';
}

bool FindMismatch(const Case& test, const void* actual, Text& report) {
  const testgen_tensor& expected = test.call.output;
  const float tolerance = test.tolerance;
  if (memcmp(expected.data, actual, testgen_bytes(&expected)) == 0) return false;

  const size_t kMostShown = 4;
  const size_t count = testgen_elements(&expected);
  size_t shown[kMostShown];
  size_t wrong = 0;
  float largest = 0;
  for (size_t i = 0; i < count; ++i) {
    const float difference = Difference(expected, actual, i);
    if (difference <= tolerance) continue;  // Written so that NaN is wrong.
    if (wrong < kMostShown) shown[wrong] = i;
    ++wrong;
    if (largest >= 0 && !(difference <= largest)) largest = difference;
  }
  if (wrong == 0) return false;

  report << wrong << " of " << count << " values differ";
  if (tolerance > 0) report << " by more than " << tolerance;
  report << "; the largest difference is " << largest << ".\n";
  for (size_t i = 0; i < wrong && i < kMostShown; ++i) {
    WriteCoordinates(expected, shown[i], report << "  ");
    report << " expected " << ValueAt(expected.dtype, expected.data, shown[i]) << ", got "
           << ValueAt(expected.dtype, actual, shown[i]) << '\n';
  }
  return true;
}

}  // namespace testgen
