// The modes and registers of a Cortex-M. testgen/cpu_state.h includes it.
#ifndef TESTGEN_CORTEX_M_CPU_STATE_H_
#define TESTGEN_CORTEX_M_CPU_STATE_H_

namespace testgen {

#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
#define TESTGEN_HAS_FLOAT_REGISTERS
#endif

class CpuModes {
 public:
  TESTGEN_INLINE CpuModes() {
    __asm volatile("mrs %0, primask" : "=r"(primask_));
#ifdef __thumb2__
    __asm volatile("mrs %0, basepri\n mrs %1, faultmask" : "=r"(basepri_), "=r"(faultmask_));
#endif
#ifdef TESTGEN_HAS_FLOAT_REGISTERS
    __asm volatile("vmrs %0, fpscr" : "=r"(fpscr_));
#endif
  }

  TESTGEN_INLINE const char* Restore() const {
    const CpuModes now;
    const char* changed = nullptr;
#ifdef TESTGEN_HAS_FLOAT_REGISTERS
    const uint32_t kModes = 0x07C80000, kTailPredication = 0x00070000;
    __asm volatile("vmsr fpscr, %0" : : "r"(fpscr_) : "memory");
    if ((now.fpscr_ ^ fpscr_) & kTailPredication) changed = "the tail predication (LTPSIZE)";
    if ((now.fpscr_ ^ fpscr_) & kModes) changed = kFloatMode;
#endif
#ifdef __thumb2__
    __asm volatile("msr basepri, %0\n msr faultmask, %1" : : "r"(basepri_), "r"(faultmask_));
    if (now.basepri_ != basepri_) changed = "the interrupt mask BASEPRI";
    if (now.faultmask_ != faultmask_) changed = "the interrupt mask FAULTMASK";
#endif
    __asm volatile("msr primask, %0" : : "r"(primask_) : "memory");
    return now.primask_ != primask_ ? "the interrupt mask PRIMASK" : changed;
  }

 private:
  uint32_t primask_;
#ifdef __thumb2__
  uint32_t basepri_, faultmask_;
#endif
#ifdef TESTGEN_HAS_FLOAT_REGISTERS
  uint32_t fpscr_;
#endif
};

#if defined(__thumb__) && !defined(__thumb2__)

#define TESTGEN_HAS_OTHER_REGISTERS
const char kOtherRegisters[] = "a callee-saved register from r8 to r11";

TESTGEN_INLINE void MarkOtherRegisters() {
  uint32_t mark = 0x7A510001;
  __asm volatile(".syntax unified\n .irp n, 8,9,10,11\n adds %0, #1\n mov r\\n, %0\n .endr"
                 : "+l"(mark)
                 :
                 : "r8", "r9", "r10", "r11", "cc");
}

TESTGEN_INLINE bool OtherRegistersAreMarked() {
  uint32_t a, b, c, d;
  __asm volatile("mov %0, r8\n mov %1, r9\n mov %2, r10\n mov %3, r11"
                 : "=l"(a), "=l"(b), "=l"(c), "=l"(d));
  return a == 0x7A510002 && b == a + 1 && c == a + 2 && d == a + 3;
}

#elif defined(TESTGEN_HAS_FLOAT_REGISTERS)

#define TESTGEN_HAS_OTHER_REGISTERS
const char kOtherRegisters[] = "a callee-saved register from s16 to s31 (d8 to d15, q4 to q7)";

// No value that a kernel is likely to leave, and no two alike.
const uint32_t kFloatMarks[16] = {
    0x7A510001, 0x7A520012, 0x7A530023, 0x7A540034, 0x7A550045, 0x7A560056, 0x7A570067, 0x7A580078,
    0x7A590089, 0x7A5A009A, 0x7A5B00AB, 0x7A5C00BC, 0x7A5D00CD, 0x7A5E00DE, 0x7A5F00EF, 0x7A6000F0};

TESTGEN_INLINE void MarkOtherRegisters() {
  __asm volatile("vldm %0, {d8-d15}"
                 :
                 : "r"(kFloatMarks), "m"(kFloatMarks)
                 : "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15");
}

TESTGEN_INLINE bool OtherRegistersAreMarked() {
  uint32_t now[16];
  __asm volatile("vstm %1, {d8-d15}" : "=m"(now) : "r"(now));
  return __builtin_memcmp(now, kFloatMarks, sizeof(now)) == 0;
}

#endif

}  // namespace testgen

#endif  // TESTGEN_CORTEX_M_CPU_STATE_H_
