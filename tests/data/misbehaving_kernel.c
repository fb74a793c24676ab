/* For one-product cases. The input's value chooses how it misbehaves. */
#include <stdlib.h>

#include "testgen/operators.h"

#ifdef __riscv
#define CLOBBER "mv s5, sp\n ret"
#define MASK_INTERRUPTS "csrc mstatus, 8"
#define COUNT_DOWN "1: addi %0, %0, -1\n bnez %0, 1b"
#define LOW_REGISTER "+r"
#else
#define CLOBBER "mov r8, sp\n bx lr"
#define MASK_INTERRUPTS "cpsid i"
#define COUNT_DOWN ".syntax unified\n1: subs %0, #1\n bne 1b"
#define LOW_REGISTER "+l"
#endif

static int recurse(volatile int depth) {
  volatile char frame[64] = {0};
  return depth < 0 ? 0 : recurse(depth + 1) + frame[depth % 64];
}

__attribute__((noinline)) static void overrun(volatile int words) {
  volatile uint32_t local[2];
  for (volatile uint32_t *word = local, *end = word + words; word < end; ++word) *word = 2;
}

/* As assembly does that forgets to push what it uses. */
__attribute__((naked, noinline)) static void clobber_a_register(void) { __asm volatile(CLOBBER); }

testgen_status testgen_conv2d(const testgen_call* call, const testgen_conv2d_params* params) {
  volatile int value = *(const int8_t*)call->input.data;
  (void)params;
  if (value == 1) __builtin_trap();                           /* fault */
  if (value == 6) *(volatile int*)(uintptr_t)(value + 2) = 1; /* write near NULL */
  if (value == 2) value = recurse(0);
  for (; value == 3;) continue; /* hang */
  if (value == 4) abort();
  if (value == 5) {
    __asm volatile(MASK_INTERRUPTS);
    for (;;) continue;
  }
  if (value == -1) overrun(96);
  if (value == -2) clobber_a_register();
  if (value >= 10) {
    /* Two instructions a turn. */
    uint32_t turns = (uint32_t)(value - 9) * TURNS;
    testgen_cost_begin();
    __asm volatile(COUNT_DOWN : LOW_REGISTER(turns) : : "cc");
    testgen_cost_end();
  }
  *(int8_t*)call->result = (int8_t)(2 * value);
  return TESTGEN_OK;
}
