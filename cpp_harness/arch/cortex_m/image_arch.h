// What the parts of the Cortex-M platform share. bare/image.h includes it.
#ifndef TESTGEN_IMAGE_ARCH_H_
#define TESTGEN_IMAGE_ARCH_H_

#include <stdint.h>

namespace testgen {
namespace image {

inline void FinishStores() { __asm volatile("dsb" ::: "memory"); }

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

// After a fault, the run goes on with the stack as it is at this call.
void MarkRecoveryPoint();
void ClearRecoveryPoint();

}  // namespace image
}  // namespace testgen

#endif  // TESTGEN_IMAGE_ARCH_H_
