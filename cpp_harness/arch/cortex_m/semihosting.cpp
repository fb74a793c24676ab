#include "../../bare/image.h"

namespace testgen {
namespace image {

// A GDB client serves semihosting by a breakpoint here, so this must be the only trap. The
// breakpoint is on the NOP, since a server that sees a stop at the BKPT may serve it itself.
extern "C" __attribute__((naked, noinline)) uint32_t testgen_semihosting_trap(uint32_t,
                                                                              const void*) {
  __asm volatile("nop\n bkpt 0xAB\n bx lr");
}

uint32_t Semihost(uint32_t operation, const void* argument) {
  __asm volatile("" ::: "memory");
  const uint32_t result = testgen_semihosting_trap(operation, argument);
  __asm volatile("" ::: "memory");
  return result;
}

}  // namespace image
}  // namespace testgen
