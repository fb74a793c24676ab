// The modes, masks and registers that a kernel must leave as it found them.
#ifndef TESTGEN_CPU_STATE_H_
#define TESTGEN_CPU_STATE_H_

#include <stdint.h>

#define TESTGEN_INLINE __attribute__((always_inline)) inline

namespace testgen {

const char kFloatMode[] = "the floating-point mode (rounding, flush to zero, NaNs or traps)";

}  // namespace testgen

// Each architecture defines CpuModes, which notes the modes when it is made. Its Restore() puts
// them back, and names one that had changed.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "../../arch/cortex_m/cpu_state.h"
#elif defined(__riscv)
#include "../../arch/riscv/cpu_state.h"
#else
#include "../../arch/host/cpu_state.h"
#endif

// It may also watch the callee-saved registers that the compiler would not choose for an integer.
// Both functions must be called from one function, which then saves them for its own caller.
#ifndef TESTGEN_HAS_OTHER_REGISTERS
namespace testgen {

const char kOtherRegisters[] = "";

inline void MarkOtherRegisters() {}
inline bool OtherRegistersAreMarked() { return true; }

}  // namespace testgen
#endif

#endif  // TESTGEN_CPU_STATE_H_
