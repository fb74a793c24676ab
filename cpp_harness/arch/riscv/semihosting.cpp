#include "../../bare/image.h"

// A debugger knows the call by these three instructions, which must lie whole within one page.
uint32_t testgen::image::Semihost(uint32_t operation, const void* argument) {
  register uint32_t result __asm("a0") = operation;
  register const void* block __asm("a1") = argument;
  __asm volatile(
      ".balign 16\n .option push\n .option norvc\n"
      "slli zero, zero, 0x1f\n ebreak\n srai zero, zero, 7\n .option pop"
      : "+r"(result)
      : "r"(block)
      : "memory");
  return result;
}
