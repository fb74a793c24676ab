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

#ifndef TESTGEN_OWN_LINKER_SCRIPT
extern "C" char testgen_stack_limit[];
#endif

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

void ProtectMemory();
// Fences go up once a kernel is about to run, as QEMU is slow to change the MPU.
void WatchFences(bool is_watching);

// What the instruction at a fault does with memory. `bytes` is 0 if that is not known.
struct Transfer {
  uintptr_t address;  // For a 32-bit instruction, only its base register.
  uint8_t bytes;
  bool is_write;
};
// `frame` is the exception's, and `high` holds r4 and up.
Transfer DecodeTransfer(const uint32_t* frame, const uint32_t* high);
// Whether this can be a return address.
bool FollowsCall(uint32_t address);

void StartCatchingFaults();
// After a fault, the run goes on with the stack as it is at this call.
void MarkRecoveryPoint();
void ClearRecoveryPoint();

}  // namespace cortex_m
}  // namespace testgen

#endif  // TESTGEN_CORTEX_M_H_
