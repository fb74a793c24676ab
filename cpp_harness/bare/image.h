// What every image shares, and what it needs from its architecture's folder under arch/.
#ifndef TESTGEN_BARE_IMAGE_H_
#define TESTGEN_BARE_IMAGE_H_

#include <stdint.h>

#include "testgen/registry.h"
#include "testgen_target.h"

// Written for each image as it is linked: see cmake/link_images.cmake.
extern "C" const testgen::Test* const testgen_image_tests[];
extern "C" const char testgen_image_id[];         // Empty unless `testgen run` listens.
extern "C" const uint32_t testgen_image_timeout;  // In seconds; 0 under a debugger.

#ifndef TESTGEN_OWN_LINKER_SCRIPT
extern "C" char testgen_stack_limit[];
#endif

namespace testgen {
namespace image {

// Each architecture defines these three, besides the faults, fences and counting of platform.h.
// Its header, image_arch.h, has the first.
__attribute__((always_inline)) inline void FinishStores();
uint32_t Semihost(uint32_t operation, const void* argument);
void StartCatchingFaults();

void StartConsole();
[[noreturn]] void Exit(int status);

template <typename T = uint32_t>
__attribute__((always_inline)) inline volatile T& Register(uintptr_t address) {
  return *reinterpret_cast<volatile T*>(address);
}

// The steps of a target file's set-up. Inlined, as a watchdog's unlock writes must follow closely.
template <typename T>
__attribute__((always_inline)) inline void Set(uintptr_t address, T mask, T value) {
  const bool whole = mask == static_cast<T>(~0u);
  Register<T>(address) = whole ? value : static_cast<T>((Register<T>(address) & ~mask) | value);
  FinishStores();  // A peripheral's clock must run before its next access.
}

template <typename T>
__attribute__((always_inline)) inline void WaitFor(uintptr_t address, T mask, T value) {
  while ((Register<T>(address) & mask) != value) {
  }
}

// After so many instructions under QEMU, or cycles on a chip, a kernel counts as hung.
inline uint64_t StepsAllowed(uint64_t operations) {
  const uint64_t kStepsASecond = TESTGEN_EMULATED ? 20000000 : TESTGEN_CLOCK_HZ;
  // At a timeout of 10 s, this is far more than software floating point needs.
  const uint64_t kStepsAnOperation = 200;
  return testgen_image_timeout * (kStepsASecond + operations * kStepsAnOperation);
}

inline bool IsInFlashOrRam(uintptr_t address) {
  return address - TESTGEN_FLASH_START < TESTGEN_FLASH_SIZE ||
         address - TESTGEN_RAM_START < TESTGEN_RAM_SIZE;
}

inline bool IsOnStack(uintptr_t address) {
#ifdef TESTGEN_OWN_LINKER_SCRIPT
  const uintptr_t limit = TESTGEN_RAM_START;
#else
  const uintptr_t limit = reinterpret_cast<uintptr_t>(testgen_stack_limit);
#endif
  return address >= limit && address - TESTGEN_RAM_START < TESTGEN_RAM_SIZE;
}

// A stray access may leave RAM, but one near address 0 or among the peripherals is a wild pointer.
inline bool IsNearRam(uintptr_t address) {
  const uintptr_t kReach = 1 << 24;
  return address - TESTGEN_FLASH_START >= TESTGEN_FLASH_SIZE &&
         address - (TESTGEN_RAM_START - kReach) < TESTGEN_RAM_SIZE + 2 * kReach;
}

const char kStackOverflowed[] = "The stack overflowed (the target's stack_size)";
const char kTimedOut[] = "It was still running at the timeout";

}  // namespace image
}  // namespace testgen

#include "image_arch.h"

#endif  // TESTGEN_BARE_IMAGE_H_
