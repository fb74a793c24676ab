// The modes and registers of the usual hosts. testgen/cpu_state.h includes it.
#ifndef TESTGEN_HOST_CPU_STATE_H_
#define TESTGEN_HOST_CPU_STATE_H_

namespace testgen {

#if defined(__x86_64__)

class CpuModes {
 public:
  TESTGEN_INLINE CpuModes() {
    __asm volatile("stmxcsr %0" : "=m"(mxcsr_));
    __asm volatile("fnstenv %0\n fldenv %0" : "=m"(x87_));
  }

  TESTGEN_INLINE const char* Restore() const {
    const uint64_t kDirection = 0x400;
    const uint32_t kModes = 0xFFC0;
    uint64_t flags;
    // Past the red zone, which may hold the caller's variables.
    __asm volatile("lea -128(%%rsp), %%rsp\n pushfq\n pop %0\n lea 128(%%rsp), %%rsp\n cld"
                   : "=r"(flags)
                   :
                   : "memory");
    const CpuModes now;
    __asm volatile("ldmxcsr %0\n fldenv %1" : : "m"(mxcsr_), "m"(x87_) : "memory");
    if (flags & kDirection) return "the direction flag";
    if ((now.mxcsr_ ^ mxcsr_) & kModes) return kFloatMode;
    if (now.x87_.control != x87_.control) return "the x87 control word";
    return now.x87_.tags != x87_.tags ? "the x87 stack, as by MMX code without emms" : nullptr;
  }

 private:
  uint32_t mxcsr_;
  struct {
    uint16_t control, unused[3], tags, rest[9];
  } x87_;
};

#elif defined(__aarch64__)

class CpuModes {
 public:
  TESTGEN_INLINE CpuModes() { __asm volatile("mrs %0, fpcr" : "=r"(fpcr_)); }

  TESTGEN_INLINE const char* Restore() const {
    const CpuModes now;
    __asm volatile("msr fpcr, %0" : : "r"(fpcr_) : "memory");
    return now.fpcr_ != fpcr_ ? kFloatMode : nullptr;
  }

 private:
  uint64_t fpcr_;
};

#define TESTGEN_HAS_OTHER_REGISTERS
const char kOtherRegisters[] = "a callee-saved register from d8 to d15";
const uint64_t kFloatMark = 0x7A5100017A520012;

TESTGEN_INLINE void MarkOtherRegisters() {
  __asm volatile(".irp n, 8,9,10,11,12,13,14,15\n add x9, %0, \\n\n fmov d\\n, x9\n .endr"
                 :
                 : "r"(kFloatMark)
                 : "x9", "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15");
}

TESTGEN_INLINE bool OtherRegistersAreMarked() {
  uint64_t changes = 0;
  __asm volatile(
      ".irp n, 8,9,10,11,12,13,14,15\n"
      "fmov x9, d\\n\n sub x9, x9, \\n\n eor x9, x9, %1\n orr %0, %0, x9\n .endr"
      : "+&r"(changes)
      : "r"(kFloatMark)
      : "x9");
  return changes == 0;
}

#else

struct CpuModes {
  CpuModes() {}
  const char* Restore() const { return nullptr; }
};

#endif

}  // namespace testgen

#endif  // TESTGEN_HOST_CPU_STATE_H_
