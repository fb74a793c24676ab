// What the parts of the RISC-V platform share. bare/image.h includes it. Images run in machine
// mode.
#ifndef TESTGEN_IMAGE_ARCH_H_
#define TESTGEN_IMAGE_ARCH_H_

#include <stdint.h>

#define TESTGEN_READ_CSR(name)                        \
  __extension__({                                     \
    uint32_t value_;                                  \
    __asm volatile("csrr %0, " #name : "=r"(value_)); \
    value_;                                           \
  })
// `how` is w to write it, s to set these bits or c to clear them.
#define TESTGEN_CHANGE_CSR(how, name, value) \
  __asm volatile("csr" #how " " #name ", %0" : : "r"(value) : "memory")

namespace testgen {
namespace image {

inline void FinishStores() { __asm volatile("fence" ::: "memory"); }

void ProtectMemory();
// A trap suspends the checks, and this resumes them.
void CheckAccesses();
// Fences go up once a kernel is about to run, as each change empties QEMU's cache of addresses.
void WatchFences(bool is_watching);

// After a trap, the run goes on with the stack as it is at this call.
void MarkRecoveryPoint();
void ClearRecoveryPoint();
void StopTimer();

}  // namespace image
}  // namespace testgen

#endif  // TESTGEN_IMAGE_ARCH_H_
