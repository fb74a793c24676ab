// Catches a trap or a hang, and returns to the harness so that the next case can run.
#include "../../bare/image.h"
#include "testgen/call.h"

namespace testgen {
namespace image {
namespace {

enum Cause : uint32_t {
  kIllegalInstruction = 2,
  kBreakpoint = 3,
  kMisalignedLoad = 4,
  kLoadFault = 5,
  kMisalignedStore = 6,
  kStoreFault = 7,
  kTimer = 0x80000007
};

const char* Describe(uint32_t cause) {
  switch (cause) {
    case kIllegalInstruction:
      return "Trap: an illegal instruction";
    case kBreakpoint:
      return "Trap: a breakpoint, as from __builtin_trap()";
    case kLoadFault:
      return "Trap: a load from protected or missing memory";
    case kStoreFault:
      return "Trap: a store to protected or missing memory";
    default:
      return cause < kIllegalInstruction ? "Trap: a jump to where there is no code" : "Trap";
  }
}

// A function that has saved ra may use it for other things.
bool FollowsCall(uint32_t address) {
  if (address % 2 != 0 || !IsInFlashOrRam(address - 4) || !IsInFlashOrRam(address - 1))
    return false;
  const uint32_t first = Register<uint16_t>(address - 4), second = Register<uint16_t>(address - 2);
  const bool is_jal_or_jalr = (first & 0xFF7) == 0x0E7;
  return is_jal_or_jalr || (second & 0xE003) == 0x2001 || (second & 0xF07F) == 0x9002;
}

uintptr_t outermost_stack;

}  // namespace

extern "C" {

uintptr_t testgen_recovery_stack;
void testgen_trap();

// Machine mode needs no return from a trap, so this goes straight on to the next case.
__attribute__((used)) void testgen_report_trap(uintptr_t stack, uint32_t return_address) {
  const uint32_t cause = TESTGEN_READ_CSR(mcause);
  const bool is_write = cause == kStoreFault || cause == kMisalignedStore;
  const Access access = {TESTGEN_READ_CSR(mtval), is_write, TESTGEN_READ_CSR(mepc),
                         FollowsCall(return_address) ? return_address : 0};
  StopTimer();
  CheckAccesses();
  if (!IsOnStack(stack)) {
    Interrupt(Verdict::kStackOverflow, kStackOverflowed, access.pc, access.lr);
  } else if (cause == kTimer) {
    Interrupt(Verdict::kHang, kTimedOut, access.pc, access.lr);
  } else if (cause == kMisalignedLoad || cause == kMisalignedStore) {
    InterruptUnaligned(access, "Trap: an unaligned access");
  } else {
    if ((cause == kLoadFault || is_write) && IsNearRam(access.address)) InterruptStray(access);
    Interrupt(Verdict::kCrash, Describe(cause), access.pc, access.lr);
  }
  Exit(2);
}

}  // extern "C"

// The trapping stack may be unusable. Some cores want mtvec on a boundary of 64 bytes.
__asm(
    ".pushsection .text.testgen_trap, \"ax\", @progbits\n .balign 64\n .globl testgen_trap\n"
    "testgen_trap:\n mv a0, sp\n mv a1, ra\n"
    "lui sp, %hi(testgen_recovery_stack)\n lw sp, %lo(testgen_recovery_stack)(sp)\n"
    "tail testgen_report_trap\n .popsection");

void MarkRecoveryPoint() { __asm volatile("mv %0, sp" : "=r"(testgen_recovery_stack)); }

void ClearRecoveryPoint() { testgen_recovery_stack = outermost_stack; }

void StartCatchingFaults() {
  const uint32_t kInterruptsOn = 8;
  MarkRecoveryPoint();
  outermost_stack = testgen_recovery_stack;
  TESTGEN_CHANGE_CSR(w, mtvec, testgen_trap);
  TESTGEN_CHANGE_CSR(w, mie, 0);
  TESTGEN_CHANGE_CSR(s, mstatus, kInterruptsOn);
  ProtectMemory();
}

}  // namespace image
}  // namespace testgen
