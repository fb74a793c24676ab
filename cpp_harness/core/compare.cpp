// Values and errors are held as integers. Codes of any width are then exact, no flush-to-zero mode
// hides a value, and a Cortex-M0 needs no double. A float's error is the bits of its magnitude,
// which sort as the magnitudes do, with NaN last.
#include "testgen/compare.h"

#include <string.h>

#include "testgen/compact.h"
#include "testgen/platform.h"

namespace testgen {

#ifdef TESTGEN_TOLERANCE
static const bool kUserGaveTolerance = true;
static const float kUsersTolerance = static_cast<float>(TESTGEN_TOLERANCE);
#else
static const bool kUserGaveTolerance = false;
static const float kUsersTolerance = 0;
#endif

bool UserGaveTolerance() { return kUserGaveTolerance; }

static const uint32_t kMagnitudeMask = 0x7FFFFFFF, kInfinityBits = 0x7F800000;
static const float kUnderflow = 4 * FLT_MIN;  // As in testgen/quant/bounds.py.

static uint32_t BitsOf(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof(bits));
  return bits;
}

static float FloatOf(int64_t bits) {
  const uint32_t word = static_cast<uint32_t>(bits);
  float value;
  memcpy(&value, &word, sizeof(value));
  return value;
}

template <typename T>
static T Load(const void* data, size_t index) {
  T value;
  memcpy(&value, static_cast<const char*>(data) + index * sizeof(T), sizeof(T));
  return value;
}

// Only a suite that has float16 pays for its code.
#ifdef TESTGEN_HAS_FLOAT16
static bool IsHalf(testgen_dtype dtype) { return dtype == TESTGEN_FLOAT16; }
#else
static bool IsHalf(testgen_dtype) { return false; }
#endif

static bool IsFloat(testgen_dtype dtype) { return dtype == TESTGEN_FLOAT32 || IsHalf(dtype); }

static uint32_t Widened(uint32_t half) {
  const uint32_t sign = half >> 15 << 31, exponent = half >> 10 & 31, fraction = half & 1023;
  if (exponent == 0) return sign | BitsOf(static_cast<float>(fraction) / (1 << 24));
  return sign | (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | fraction << 13;
}

// A code, or the bits of a float32.
static int64_t ValueAt(testgen_dtype dtype, const void* data, size_t index) {
  if (IsHalf(dtype)) return static_cast<int32_t>(Widened(Load<uint16_t>(data, index)));
  switch (dtype) {
    case TESTGEN_INT4:
      return ((Load<uint8_t>(data, index / 2) >> index % 2 * 4 & 15) ^ 8) - 8;
    case TESTGEN_INT8:
      return Load<int8_t>(data, index);
    case TESTGEN_UINT8:
    case TESTGEN_BOOL:
      return Load<uint8_t>(data, index);
    case TESTGEN_INT16:
      return Load<int16_t>(data, index);
    case TESTGEN_UINT32:
      return Load<uint32_t>(data, index);
    case TESTGEN_INT64:
      return Load<int64_t>(data, index);
    default:
      return Load<int32_t>(data, index);
  }
}

// Sorts as the floats do, with both zeros alike.
static int32_t RankOf(uint32_t bits) {
  const int32_t magnitude = static_cast<int32_t>(bits & kMagnitudeMask);
  return bits >> 31 != 0 ? -magnitude : magnitude;
}

// Rounded down. The compiler's own conversion goes through double on a Cortex-M0.
static uint64_t WholeCodes(float tolerance) {
  const uint32_t bits = BitsOf(tolerance) & kMagnitudeMask;
  const int exponent = static_cast<int>(bits >> 23) - 127;
  if (exponent < 0) return 0;
  return exponent > 63 ? UINT64_MAX : uint64_t{bits << 8 | 0x80000000u} << 32 >> (63 - exponent);
}

static uint32_t AllowedFloatError(const Expected& right, size_t index, uint32_t expected) {
  uint32_t allowed = BitsOf(right.tolerance) & kMagnitudeMask;
  if (right.halvings != nullptr) {
    const uint32_t exponent = uint32_t{Load<uint8_t>(right.halvings, index)} << 23;
    allowed = allowed > exponent ? allowed - exponent : 0;
  }
  if (right.bounds != nullptr && BitsOf(right.bounds->relative) != 0) {
    const float share = right.bounds->relative * FloatOf(expected & kMagnitudeMask) + kUnderflow;
    if (BitsOf(share) < allowed) allowed = BitsOf(share);
  }
  const uint32_t users = BitsOf(kUsersTolerance) & kMagnitudeMask;
  return users > allowed ? users : allowed;
}

struct Comparison {
  int64_t expected, actual;
  uint64_t error, allowed;
  bool out_of_range, is_the_other_zero;

  bool wrong() const { return error > allowed || out_of_range || is_the_other_zero; }
};

// Of two floats whose bits differ.
static void CompareFloats(const Expected& right, size_t index, Comparison& result) {
  const uint32_t expected = static_cast<uint32_t>(result.expected);
  const uint32_t actual = static_cast<uint32_t>(result.actual);
  const uint32_t magnitude = expected & kMagnitudeMask;
  const Bounds* bounds = right.bounds;
  if (magnitude > kInfinityBits && (actual & kMagnitudeMask) > kInfinityBits) return;  // Both NaN.
  const bool saturated = magnitude == kInfinityBits && actual == expected - 1;
  if (saturated && bounds != nullptr && bounds->may_saturate) return;

  // As a sum, since a Cortex-M0 has 800 bytes of library for each, and most kernels only add.
  result.error = BitsOf(FloatOf(actual) + FloatOf(expected ^ ~kMagnitudeMask)) & kMagnitudeMask;
  const int32_t rank = RankOf(actual), steps = result.error == 0 ? rank - RankOf(expected) : 0;
  if (steps != 0) result.error = static_cast<uint32_t>(steps < 0 ? -steps : steps);  // It flushed.
  if (magnitude < kInfinityBits) result.allowed = AllowedFloatError(right, index, expected);
  if (bounds == nullptr) return;
  result.out_of_range =
      rank < RankOf(BitsOf(bounds->reals[0])) || rank > RankOf(BitsOf(bounds->reals[1]));
  result.is_the_other_zero = bounds->signed_zeros && result.error == 0;
}

static Comparison CompareAt(const Expected& right, const void* output, size_t index) {
  const testgen_tensor& tensor = right.tensor;
  const int64_t expected = ValueAt(tensor.dtype, right.data, index);
  const int64_t actual = ValueAt(tensor.dtype, output, index);
  Comparison result = {expected, actual, 0, 0, false, false};
  if (actual == expected) return result;
  const Bounds* bounds = right.bounds;
  if (IsFloat(tensor.dtype)) {
    CompareFloats(right, index, result);
  } else {
    const uint64_t difference = static_cast<uint64_t>(actual) - static_cast<uint64_t>(expected);
    result.error = actual > expected ? difference : 0 - difference;
    if (tensor.dtype == TESTGEN_BOOL) return result;
    const bool users = kUserGaveTolerance && kUsersTolerance > right.tolerance;
    result.allowed = WholeCodes(users ? kUsersTolerance : right.tolerance);
    const bool fits_int32 = tensor.dtype != TESTGEN_INT64 && tensor.dtype != TESTGEN_UINT32;
    result.out_of_range =
        bounds != nullptr && fits_int32 && (actual < bounds->codes[0] || actual > bounds->codes[1]);
  }
  return result;
}

static Text& WriteValue(Text& text, bool is_float, int64_t value) {
  return is_float ? text << FloatOf(value) : text << value;
}

static Text& WriteError(Text& text, bool is_float, uint64_t error) {
  return is_float ? text << FloatOf(static_cast<uint32_t>(error)) : text << error;
}

static void WriteCoordinates(const testgen_tensor& tensor, size_t index, Text& report) {
  size_t stride = testgen_elements(&tensor);
  report << '[';
  for (int32_t axis = 0; axis < tensor.rank; ++axis) {
    stride = Divided(stride, static_cast<size_t>(tensor.shape[axis]));
    const size_t position = Divided(index, stride);
    report << (axis == 0 ? "" : ",") << position;
    index -= position * stride;
  }
  report << ']';
}

// Over the runs of the current case.
static struct {
  bool compared, is_float;
  uint64_t largest_error;
} seen;

// In the current run, which may compare several tensors in each of many steps.
static struct {
  bool any, is_float;
  uint64_t error;
} sent;

void BeginComparing() { sent.any = false; }

static void RecordError(bool is_float, uint64_t error) {
  if (is_float && error > kInfinityBits) error = kInfinityBits;  // NaN, which would not sort.
  if (sent.any && sent.is_float == is_float && error <= sent.error) return;
  sent = {true, is_float, error};
  if (kUserGaveTolerance || error != 0) {
    Record record("error");
    WriteError(record, is_float, error);
  }
  if (kUserGaveTolerance) {
    seen = {true, is_float, error > seen.largest_error ? error : seen.largest_error};
  }
}

void PrintUsersTolerance() {
  if (!kUserGaveTolerance) return;
  if (seen.compared && !platform::WantsRecords()) {
    Console console;
    console << "A tolerance of " << kUsersTolerance << " was used. The largest error is ";
    WriteError(console, seen.is_float, seen.largest_error) << ".\n";
  }
  seen = {};
}

bool FindMismatch(const Expected& right, const void* actual, Text& report) {
  const testgen_tensor& expected = right.tensor;
  if (expected.dtype == TESTGEN_ABSENT) return false;
  const bool is_float = IsFloat(expected.dtype);
  const bool same = memcmp(right.data, actual, testgen_bytes(&expected)) == 0;
  const size_t count = same ? 0 : testgen_elements(&expected);

  const size_t kMostShown = 4;
  size_t shown[kMostShown];
  size_t wrong = 0;
  uint64_t largest = 0, largest_wrong = 0;
  for (size_t i = 0; i < count; ++i) {
    const Comparison value = CompareAt(right, actual, i);
    if (value.error > largest) largest = value.error;
    if (!value.wrong()) continue;
    if (value.error > largest_wrong) largest_wrong = value.error;
    if (wrong < kMostShown) shown[wrong] = i;
    ++wrong;
  }
  RecordError(is_float, largest);
  if (wrong == 0) return false;

  report << wrong << " of " << count << " values";
  if (right.name != nullptr) report << " of the " << right.name;
  report << " differ";
  if (right.step != kNoStep) report << " in step " << right.step;
  report << "; the largest difference is ";
  WriteError(report, is_float, largest_wrong) << ".\n";
  for (size_t i = 0; i < wrong && i < kMostShown; ++i) {
    const Comparison value = CompareAt(right, actual, shown[i]);
    WriteCoordinates(expected, shown[i], report << "  ");
    WriteValue(report << " expected ", is_float, value.expected);
    if (value.allowed != 0) WriteError(report << " +/- ", is_float, value.allowed);
    WriteValue(report << ", got ", is_float, value.actual);
    if (expected.dtype == TESTGEN_BOOL && value.actual > 1) report << ", which is no bool";
    report << (value.out_of_range && value.error <= value.allowed ? ", out of range\n" : "\n");
  }
  return true;
}

}  // namespace testgen
