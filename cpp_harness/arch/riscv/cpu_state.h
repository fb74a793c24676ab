// The modes and registers of a RISC-V core. testgen/cpu_state.h includes it.
#ifndef TESTGEN_RISCV_CPU_STATE_H_
#define TESTGEN_RISCV_CPU_STATE_H_

#include "testgen/case.h"

namespace testgen {

// The user's own firmware may run it outside machine mode, where mstatus cannot be read.
class CpuModes {
 public:
  TESTGEN_INLINE CpuModes() {
    __asm volatile("mv %0, gp\n mv %1, tp" : "=r"(gp_), "=r"(tp_));
#ifdef TESTGEN_TEST_TABLE
    __asm volatile("csrr %0, mstatus" : "=r"(status_));
#endif
#ifdef __riscv_flen
    __asm volatile("frrm %0" : "=r"(rounding_));
#endif
  }

  TESTGEN_INLINE const char* Restore() const {
    const CpuModes now;
    const char* changed = nullptr;
    __asm volatile("mv gp, %0\n mv tp, %1" : : "r"(gp_), "r"(tp_) : "memory");
#ifdef __riscv_flen
    __asm volatile("fsrm %0" : : "r"(rounding_) : "memory");
    if (now.rounding_ != rounding_) changed = kFloatMode;
#endif
#ifdef TESTGEN_TEST_TABLE
    const uintptr_t kInterruptsOn = 8;
    __asm volatile("csrs mstatus, %0" : : "r"(status_ & kInterruptsOn) : "memory");
    if ((now.status_ ^ status_) & kInterruptsOn) changed = "the interrupt enable mstatus.MIE";
#endif
    return now.gp_ != gp_ || now.tp_ != tp_ ? "the register gp or tp" : changed;
  }

 private:
  uintptr_t gp_, tp_;
#ifdef TESTGEN_TEST_TABLE
  uintptr_t status_;
#endif
#ifdef __riscv_flen
  uintptr_t rounding_;
#endif
};

#if __riscv_xlen == 32 && !defined(__riscv_32e)

#define TESTGEN_HAS_CHECKED_CALL
const uintptr_t kCheckedCallFrame = 80;

// Counts the adapter's cost, with a mark in each of s0 to s11. `changes` is 0 if it kept them all.
// In assembly, as a compiler would not give up the frame pointer.
extern "C" testgen_status testgen_checked_call(const testgen_call* call, const void* params,
                                               Adapter adapter, uintptr_t* changes);
__asm(R"(
    .pushsection .text.testgen_checked_call, "ax", @progbits
    .balign 4
    .weak testgen_checked_call
testgen_checked_call:
    addi sp, sp, -80
    sw ra, 64(sp)
    .irp n, 0,1,2,3
    sw a\n, 48+4*\n(sp)
    .endr
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11
    sw s\n, 4*\n(sp)
    li s\n, 0x7A510001+\n
    .endr
    call testgen_cost_begin
    lw a0, 48(sp)
    lw a1, 52(sp)
    lw t1, 56(sp)
    jalr t1
    sw a0, 48(sp)
    call testgen_cost_end
    li t0, 0
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11
    li t1, 0x7A510001+\n
    xor t1, t1, s\n
    or t0, t0, t1
    lw s\n, 4*\n(sp)
    .endr
    lw t1, 60(sp)
    sw t0, 0(t1)
    lw a0, 48(sp)
    lw ra, 64(sp)
    addi sp, sp, 80
    ret
    .popsection)");

#endif

#ifndef __riscv_float_abi_soft

#define TESTGEN_HAS_OTHER_REGISTERS
const char kOtherRegisters[] = "a callee-saved register from fs0 to fs11";

#ifdef __riscv_float_abi_double
#define TESTGEN_EACH_FLOAT(how) \
  ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11\n f" how "d fs\\n, 8*\\n(%0)\n .endr"
typedef uint64_t FloatBits;
#else
#define TESTGEN_EACH_FLOAT(how) \
  ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11\n f" how "w fs\\n, 4*\\n(%0)\n .endr"
typedef uint32_t FloatBits;
#endif

// Every byte differs from what a kernel is likely to leave, and no two marks are alike.
TESTGEN_INLINE FloatBits FloatMark(int n) {
  return static_cast<FloatBits>(0x7A5100017A520012) + static_cast<FloatBits>(n);
}

TESTGEN_INLINE void MarkOtherRegisters() {
  FloatBits marks[12];
  for (int n = 0; n < 12; ++n) marks[n] = FloatMark(n);
  __asm volatile(TESTGEN_EACH_FLOAT("l")
                 :
                 : "r"(marks)
                 : "memory", "fs0", "fs1", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9",
                   "fs10", "fs11");
}

TESTGEN_INLINE bool OtherRegistersAreMarked() {
  FloatBits now[12] = {};
  __asm volatile(TESTGEN_EACH_FLOAT("s") : : "r"(now) : "memory");
  for (int n = 0; n < 12; ++n) {
    if (now[n] != FloatMark(n)) return false;
  }
  return true;
}

#endif

}  // namespace testgen

#endif  // TESTGEN_RISCV_CPU_STATE_H_
