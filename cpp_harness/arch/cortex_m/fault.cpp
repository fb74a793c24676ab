// Catches a HardFault or a hang, and returns to the harness so that the next case can run.
#include "../../bare/image.h"
#include "testgen/call.h"

namespace testgen {
namespace image {
namespace {

#if __ARM_ARCH_ISA_THUMB >= 2
uint32_t FaultStatus() { return Register(0xE000ED28); }  // CFSR
void ClearFaultStatus() { Register(0xE000ED28) = FaultStatus(); }
#else
uint32_t FaultStatus() { return 0; }
void ClearFaultStatus() {}
#endif

const uint32_t kStackingErrors = 1 << 4 | 1 << 12 | 1 << 20;

const char* Describe(uint32_t status) {
  if (status & 0x00000003) return "HardFault: an access to flash or other protected memory";
  if (status & 0x00000700) return "HardFault: a bus error";
  if (status & 0x000B0000) return "HardFault: an undefined instruction";
  return "HardFault";
}

struct {
  Verdict verdict;
  bool strayed, unaligned;
  const char* cause;
  Access access;
} fault;

// A function that uses the link register for other things, as memset() does, has pushed it.
uint32_t CallerOf(const uint32_t* frame, uint32_t return_code) {
  if (FollowsCall(frame[5])) return frame[5];
  const bool has_float_frame = (return_code & 0x10) == 0;
  const uint32_t* pushed = frame + (has_float_frame ? 26 : 8);
  const int kMostPushed = 10;
  for (int i = 0; i < kMostPushed && IsOnStack(reinterpret_cast<uintptr_t>(pushed + i)); ++i) {
    if (FollowsCall(pushed[i])) return pushed[i];
  }
  return 0;
}

void NoteTransfer(uint32_t status, const Transfer& transfer) {
  fault.access.address = transfer.address;
  fault.access.is_write = transfer.is_write;
#if __ARM_ARCH_ISA_THUMB >= 2
  const uint32_t kHasMpuAddress = 1 << 7, kHasBusAddress = 1 << 15, kUnaligned = 1 << 24;
  const bool has_address = (status & (kHasMpuAddress | kHasBusAddress)) != 0;
  if (has_address)
    fault.access.address = Register(status & kHasMpuAddress ? 0xE000ED34 : 0xE000ED38);
  fault.unaligned = (status & kUnaligned) != 0;
#else
  static_cast<void>(status);
  const bool has_address = transfer.bytes != 0;
  fault.unaligned = has_address && (transfer.address & (transfer.bytes - 1u)) != 0;
#endif
  fault.strayed = has_address && !fault.unaligned && IsNearRam(fault.access.address);
}

uintptr_t outermost_stack;

}  // namespace

extern "C" {

uintptr_t testgen_recovery_stack;

// The faulting stack may be unusable. The handler runs on `stack`, then returns through `frame`.
alignas(8) struct {
  uint32_t stack[32];
  uint32_t frame[8];
} testgen_fault_area;

__attribute__((used)) void testgen_report_fault() {
  if (fault.strayed) InterruptStray(fault.access);
  if (fault.unaligned) InterruptUnaligned(fault.access, "HardFault: an unaligned access");
  Interrupt(fault.verdict, fault.cause, fault.access.pc, fault.access.lr);
  Exit(2);
}

__attribute__((naked)) void testgen_recover() {
  __asm volatile(
      "ldr r0, =testgen_recovery_stack\n ldr r0, [r0]\n mov sp, r0\n"
      "cpsie i\n bl testgen_report_fault\n .ltorg");
}

__attribute__((used)) uint32_t testgen_note_fault(const uint32_t* frame, uint32_t return_code,
                                                  bool hung, const uint32_t* high) {
  Register(0xE000E010) = 4;  // SysTick off, so that it cannot interrupt the report.
  Register(0xE000ED04) = 1 << 25;
  const uint32_t status = FaultStatus();
  fault.strayed = fault.unaligned = false;
  if ((status & kStackingErrors) != 0 || !IsOnStack(reinterpret_cast<uintptr_t>(frame))) {
    fault.verdict = Verdict::kStackOverflow;
    fault.cause = kStackOverflowed;
    fault.access.pc = fault.access.lr = 0;
  } else {
    fault.verdict = hung ? Verdict::kHang : Verdict::kCrash;
    fault.cause = hung ? kTimedOut : Describe(status);
    fault.access.pc = frame[6];
    fault.access.lr = CallerOf(frame, return_code);
    if (!hung) NoteTransfer(status, DecodeTransfer(frame, high));
  }
  ClearFaultStatus();
  testgen_fault_area.frame[6] = reinterpret_cast<uintptr_t>(testgen_recover) & ~1u;
  testgen_fault_area.frame[7] = 1 << 24;  // xPSR: Thumb state.
  return return_code | 0x18;              // To thread mode, with no floating-point frame.
}

__attribute__((naked)) void testgen_fault_entry() {
  __asm volatile(
      "mov r0, sp\n mov r1, lr\n ldr r3, =testgen_fault_area + 128\n mov sp, r3\n"
#if __ARM_ARCH_ISA_THUMB >= 2
      "push {r4-r11}\n mov r3, sp\n bl testgen_note_fault\n pop {r4-r11}\n"
#else
      "push {r4-r7}\n mov r3, sp\n bl testgen_note_fault\n pop {r4-r7}\n"
#endif
      "bx r0\n .ltorg");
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

}  // namespace image
}  // namespace testgen
