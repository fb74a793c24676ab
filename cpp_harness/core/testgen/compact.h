// In a few instructions, what takes hundreds of bytes of library on a Cortex-M0.
#ifndef TESTGEN_COMPACT_H_
#define TESTGEN_COMPACT_H_

#include "testgen/platform.h"

namespace testgen {

// Null unless the text starts so.
inline const char* AfterPrefix(const char* text, const char* prefix) {
  while (*prefix != '\0') {
    if (*text++ != *prefix++) return nullptr;
  }
  return text;
}

inline bool AreEqual(const char* text, const char* other) {
  const char* rest = AfterPrefix(text, other);
  return rest != nullptr && *rest == '\0';
}

// The divisor must be below 2^31 where size_t has 32 bits.
__attribute__((noinline)) inline uint64_t Quotient(uint64_t number, size_t divisor) {
  if (!platform::kIsTiny) return number / divisor;
  size_t rest = 0;
  for (int bit = 0; bit < 64; ++bit) {
    rest = rest << 1 | static_cast<size_t>(number >> 63);
    number <<= 1;
    if (rest < divisor) continue;
    rest -= divisor;
    number |= 1;
  }
  return number;
}

inline size_t Divided(size_t number, size_t divisor) {
  return static_cast<size_t>(Quotient(number, divisor));
}

}  // namespace testgen

#endif  // TESTGEN_COMPACT_H_
