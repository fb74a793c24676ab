// What the parts of the Cortex-M platform share.
#ifndef TESTGEN_CORTEX_M_H_
#define TESTGEN_CORTEX_M_H_

#include <stdint.h>

#include "testgen/registry.h"
#include "testgen_target.h"

// Written for each image as it is linked: see cmake/link_images.cmake.
extern "C" const testgen::Test* const testgen_image_tests[];
extern "C" const char testgen_image_id[];         // Empty unless `testgen run` listens.
extern "C" const uint32_t testgen_image_timeout;  // In seconds; 0 under a debugger.

namespace testgen {
namespace cortex_m {

template <typename T = uint32_t>
__attribute__((always_inline)) inline volatile T& Register(uintptr_t address) {
  return *reinterpret_cast<volatile T*>(address);
}

// The steps of a target file's set-up. Inlined, as a watchdog's unlock writes must follow closely.
template <typename T>
__attribute__((always_inline)) inline void Set(uintptr_t address, T mask, T value) {
  const bool whole = mask == static_cast<T>(~0u);
  Register<T>(address) = whole ? value : static_cast<T>((Register<T>(address) & ~mask) | value);
  __asm volatile("dsb" ::: "memory");  // A peripheral's clock must run before its next access.
}

template <typename T>
__attribute__((always_inline)) inline void WaitFor(uintptr_t address, T mask, T value) {
  while ((Register<T>(address) & mask) != value) {
  }
}

void StartConsole();
uint32_t Semihost(uint32_t operation, const void* argument);
[[noreturn]] void Exit(int status);

void StartCatchingFaults();
// After a fault, the run goes on with the stack as it is at this call.
void MarkRecoveryPoint();
void ClearRecoveryPoint();

}  // namespace cortex_m
}  // namespace testgen

#endif  // TESTGEN_CORTEX_M_H_
