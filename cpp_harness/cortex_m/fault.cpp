// Catches a HardFault or a hang, and returns to the harness so that the next case can run.
#include "cortex_m.h"
#include "testgen/check.h"

#ifndef TESTGEN_OWN_LINKER_SCRIPT
extern "C" char testgen_stack_limit[];
#endif

namespace testgen {
namespace cortex_m {
namespace {

#if __ARM_ARCH_ISA_THUMB >= 2
uint32_t TakeFaultStatus() {
  const uint32_t status = Register(0xE000ED28);  // CFSR
  Register(0xE000ED28) = status;
  return status;
}
#else
uint32_t TakeFaultStatus() { return 0; }
#endif

const uint32_t kStackingErrors = 1 << 4 | 1 << 12 | 1 << 20;

const char* Describe(uint32_t status) {
  if (status & 0x00000003) return "HardFault: an access to flash or other protected memory";
  if (status & 0x00000700) return "HardFault: a bus error";
  if (status & 0x000B0000) return "HardFault: an undefined instruction";
  if (status & 0x01000000) return "HardFault: an unaligned access";
  return "HardFault";
}

bool IsOnStack(uintptr_t address) {
#ifdef TESTGEN_OWN_LINKER_SCRIPT
  const uintptr_t limit = TESTGEN_RAM_START;
#else
  const uintptr_t limit = reinterpret_cast<uintptr_t>(testgen_stack_limit);
#endif
  return address >= limit && address - TESTGEN_RAM_START < TESTGEN_RAM_SIZE;
}

// The stack lies at the start of RAM, so an overflow leaves RAM. Not every chip faults there, and
// QEMU's flash is writable, so both are protected wherever the core can.
void ProtectMemory() {
#if __ARM_ARCH_ISA_THUMB >= 2 && !defined(TESTGEN_OWN_LINKER_SCRIPT)
  const uintptr_t kType = 0xE000ED90, kControl = 0xE000ED94, kNumber = 0xE000ED98;
  const uintptr_t kBase = 0xE000ED9C, kAttributes = 0xE000EDA0;
  const uint32_t flash = TESTGEN_FLASH_START, flash_size = TESTGEN_FLASH_SIZE;
#if __ARM_ARCH >= 8
  __asm volatile("msr msplim, %0" : : "r"(testgen_stack_limit));
#endif
  if ((Register(kType) >> 8 & 0xFF) < 2) return;
  Register(kNumber) = 0;
#if __ARM_ARCH >= 8
  Register(0xE000EDC0) = 0xAA;  // MAIR0: normal memory, write-through.
  Register(kBase) = flash | 6;  // Read-only.
  Register(kAttributes) = ((flash + flash_size - 1) & ~31u) | 1;
#else
  // A region is a power of two in size, and aligned to it.
  const auto size_field = [](uint32_t size) { return (30u - __builtin_clz(size)) << 1 | 1; };
  if ((flash_size & (flash_size - 1)) == 0 && flash % flash_size == 0) {
    Register(kBase) = flash;
    Register(kAttributes) = 6 << 24 | 1 << 17 | size_field(flash_size);  // Read-only, cacheable.
  }
  const uint32_t guard_size = 1u << __builtin_ctz(TESTGEN_RAM_START | 1 << 24);
  const uint32_t guard = TESTGEN_RAM_START - guard_size;
  if (guard_size >= 32 && (guard >= flash + flash_size || TESTGEN_RAM_START <= flash)) {
    Register(kNumber) = 1;
    Register(kBase) = guard;
    Register(kAttributes) = 1 << 28 | size_field(guard_size);  // No access.
  }
#endif
  Set<uint32_t>(kControl, ~0u, 5);  // On, with the default map everywhere else.
#endif
}

struct {
  Verdict verdict;
  const char* cause;
  uint32_t pc, lr;
} fault;

uintptr_t outermost_stack;

}  // namespace

extern "C" {

uintptr_t testgen_recovery_stack;

// The faulting stack may be unusable. The handler runs on `stack`, then returns through `frame`.
alignas(8) struct {
  uint32_t stack[16];
  uint32_t frame[8];
} testgen_fault_area;

__attribute__((used)) void testgen_report_fault() {
  Interrupt(fault.verdict, fault.cause, fault.pc, fault.lr);
  Exit(2);
}

__attribute__((naked)) void testgen_recover() {
  __asm volatile(
      "ldr r0, =testgen_recovery_stack\n ldr r0, [r0]\n mov sp, r0\n"
      "cpsie i\n bl testgen_report_fault\n .ltorg");
}

__attribute__((used)) uint32_t testgen_note_fault(const uint32_t* frame, uint32_t return_code,
                                                  bool hung) {
  Register(0xE000E010) = 4;  // SysTick off, so that it cannot interrupt the report.
  Register(0xE000ED04) = 1 << 25;
  const uint32_t status = TakeFaultStatus();
  if ((status & kStackingErrors) != 0 || !IsOnStack(reinterpret_cast<uintptr_t>(frame))) {
    fault = {Verdict::kStackOverflow, "The stack overflowed (the target's stack_size)", 0, 0};
  } else if (hung) {
    fault = {Verdict::kHang, "It was still running at the timeout", frame[6], frame[5]};
  } else {
    fault = {Verdict::kCrash, Describe(status), frame[6], frame[5]};
  }
  testgen_fault_area.frame[6] = reinterpret_cast<uintptr_t>(testgen_recover) & ~1u;
  testgen_fault_area.frame[7] = 1 << 24;  // xPSR: Thumb state.
  return return_code | 0x18;              // To thread mode, with no floating-point frame.
}

__attribute__((naked)) void testgen_fault_entry() {
  __asm volatile(
      "mov r0, sp\n mov r1, lr\n ldr r3, =testgen_fault_area + 64\n mov sp, r3\n"
      "bl testgen_note_fault\n bx r0\n .ltorg");
}

__attribute__((naked)) void HardFault_Handler() {
  __asm volatile(".syntax unified\n movs r2, #0\n ldr r0, =testgen_fault_entry\n bx r0\n .ltorg");
}

__attribute__((naked)) void testgen_hang_handler() {
  __asm volatile(".syntax unified\n movs r2, #1\n ldr r0, =testgen_fault_entry\n bx r0\n .ltorg");
}

}  // extern "C"

void MarkRecoveryPoint() {
  uintptr_t stack;
  __asm volatile("mov %0, sp" : "=r"(stack));
  testgen_recovery_stack = stack & ~7u;
}

void ClearRecoveryPoint() { testgen_recovery_stack = outermost_stack; }

void StartCatchingFaults() {
  MarkRecoveryPoint();
  outermost_stack = testgen_recovery_stack;
#ifdef __ARM_FP
  // FPCCR.LSPEN off: a lazy save would later write into a frame that recovery has dropped.
  Set<uint32_t>(0xE000EF34, 1u << 30, 0);
#endif
  ProtectMemory();
}

}  // namespace cortex_m
}  // namespace testgen
