// The vector table and reset handler. Names are the usual ones, so a vendor's file can replace it.
#include <string.h>

#include "../../bare/image.h"

extern "C" {

extern char _estack[], _sidata[], _sdata[], _edata[], _sbss[], _ebss[];

void Reset_Handler();
void HardFault_Handler();
void SysTick_Handler();
void __libc_init_array();
int testgen_main() __asm__("main");

// The start files that define these are not linked.
void* __dso_handle;
void _init() {}
void _fini() {}

struct Vectors {
  void* stack;
  void (*handlers[15])();
};

#define UNEXPECTED HardFault_Handler
__attribute__((section(".isr_vector"), used)) static const Vectors vectors = {
    _estack,
    {Reset_Handler, UNEXPECTED, HardFault_Handler, UNEXPECTED, UNEXPECTED, UNEXPECTED, UNEXPECTED,
     nullptr, nullptr, nullptr, UNEXPECTED, UNEXPECTED, nullptr, UNEXPECTED, SysTick_Handler}};

// Of the ARMv6-M cores, only the M0+ can have one. Code for the M0 may well run on it.
static bool HasVtor() {
#ifdef __ARM_ARCH_6M__
  return (testgen::image::Register<uint32_t>(0xE000ED00) >> 4 & 0xFFF) == 0xC60;  // CPUID
#else
  return true;
#endif
}

void Reset_Handler() {
  using namespace testgen::image;
  TESTGEN_SETUP
#ifdef __ARM_FP
  Set<uint32_t>(0xE000ED88, 0xF << 20, 0xF << 20);  // CPACR: the FPU, which Helium shares.
#endif
  if (HasVtor()) Set<uint32_t>(0xE000ED08, ~0u, reinterpret_cast<uintptr_t>(&vectors));
#if __ARM_ARCH >= 8 && defined(__ARM_FEATURE_MVE)
  Set<uint32_t>(0xE000ED14, 1 << 19, 1 << 19);  // CCR.LOB, for low-overhead loops.
#endif
  __asm volatile("isb" ::: "memory");
  memcpy(_sdata, _sidata, static_cast<size_t>(_edata - _sdata));
  memset(_sbss, 0, static_cast<size_t>(_ebss - _sbss));
  __libc_init_array();
  Exit(testgen_main());
}

}  // extern "C"
