/* A right Conv2D with one misdeed, which the input's first value chooses. Its second value is the
 * misdeed's argument. test_misdeeds.py reads the names from the enum. */
#include <string.h>

#define testgen_conv2d right_conv2d
#include "my_conv.c"
#undef testgen_conv2d

enum {
  NONE,
  WRITES_ROWS_AFTER,
  WRITES_ROWS_BEFORE,
  WRITES_TENSORS_AFTER,
  WRITES_TENSORS_BEFORE,
  WRITES_FILL_A_ROW_AFTER,
  WRITES_PAST_SCRATCH,
  WRITES_BACK_PAST_OUTPUT,
  CLEARS_PAST_OUTPUT,
  CHANGES_INPUT,
  CHANGES_INPUT_AND_BACK,
  READS_PAST,
  READS_BEFORE,
  READS_PAST_INPUT_BY,
  READS_A_PLANE_PAST_INPUT,
  ASKS_FOR_NEGATIVE_SCRATCH,
  ASKS_FOR_MEGABYTES,
  USES_SCRATCH_AND_STACK,
  REALIGNS_SCRATCH,
  CHECKS_THE_LIMIT,
  INSISTS_ON_ALIGNED_SCRATCH,
  INSISTS_ON_ALIGNED_TENSORS,
  CLOBBERS_REGISTER,
  CLOBBERS_FLOAT_REGISTER,
  CHANGES_MODE,
  FAILS_EVERY,
  FAILS_IN_BURSTS,
  FAILS_FROM_CALL,
  NEEDS_ALIGNED,
  TRAPS_IF_FILTER_UNALIGNED,
  LOADS_UNALIGNED_PAIR,
  NEEDS_FILL,
  OVERFLOWS_AN_INT
};

static volatile int sink;

/* In the order of BUFFERS in the tests. */
static const volatile int8_t* buffer(const testgen_call* call, const testgen_conv2d_params* params,
                                     int which, size_t* bytes) {
  const size_t per_channel = 4 * (size_t)call->output.shape[3];
  const testgen_tensor* tensors[] = {&call->input, &call->filter, &call->bias, &call->output};
  const void* lists[] = {params->multiplier, params->shift, call->filter.scale};
  *bytes = which < 4 ? testgen_bytes(tensors[which]) : which == 4 ? 13 : per_channel;
  if (which == 6 + 1) *bytes = 4 * (size_t)call->filter.scale_count;
  if (which == 3) return call->result;
  return which < 3 ? tensors[which]->data : which == 4 ? testgen_scratch(13) : lists[which - 5];
}

__attribute__((noinline)) static void use_stack(void) {
  volatile char frame[400];
  for (size_t i = 0; i < sizeof(frame); ++i) frame[i] = 1;
}

/* These two do as assembly does that forgets to save what it uses. */
#define CASE(number, code) \
  if (which == number) __asm volatile(code)

#if defined(__x86_64__)

#define LEAF(name, code)                     \
  __asm(".text\n" #name ": " code "\n ret"); \
  void name(void);
LEAF(zero_rbx, "xor %ebx, %ebx")
LEAF(zero_rbp, "xor %ebp, %ebp")
LEAF(zero_r12, "xor %r12, %r12")
LEAF(zero_r13, "xor %r13, %r13")
LEAF(zero_r14, "xor %r14, %r14")
LEAF(zero_r15, "xor %r15, %r15")
static void (*const clobbers[])(void) = {zero_rbx, zero_rbp, zero_r12,
                                         zero_r13, zero_r14, zero_r15};

static void change_mode(int which) {
  const uint32_t modes[] = {0x7F80, 0x9F80, 0x1FC0}; /* Rounding, flush, denormals are zero. */
  const uint16_t control = 0x0F7F;
  if (which < 3) __asm volatile("ldmxcsr %0" : : "m"(modes[which]));
  if (which == 3) __asm volatile("fldcw %0" : : "m"(control));
  CASE(4, "std");
  CASE(5, "pxor %mm0, %mm0");
}

#elif defined(__riscv)

#define LEAF(name) \
  __attribute__((naked)) static void set_##name(void) { __asm volatile("mv " #name ", sp\n ret"); }
#define EACH_SAVED(X) X(s0) X(s1) X(s2) X(s3) X(s4) X(s5) X(s6) X(s7) X(s8) X(s9) X(s10) X(s11)
#define LISTED(name) set_##name,
EACH_SAVED(LEAF)
static void (*const clobbers[])(void) = {EACH_SAVED(LISTED)};

static void change_mode(int which) {
  CASE(0, "csrc mstatus, 8");
  CASE(1, "addi gp, gp, 4");
  CASE(2, "addi tp, tp, 4");
#ifdef __riscv_flen
  CASE(3, "fsrmi 1");
#endif
}

#elif defined(__arm__)

#define LEAF(name, code) \
  __attribute__((naked)) static void name(void) { __asm volatile(code "\n bx lr"); }
LEAF(set_r4, "mov r4, sp")
LEAF(set_r5, "mov r5, sp")
LEAF(set_r6, "mov r6, sp")
LEAF(set_r7, "mov r7, sp")
LEAF(set_r8, "mov r8, sp")
LEAF(set_r9, "mov r9, sp")
LEAF(set_r10, "mov r10, sp")
LEAF(set_r11, "mov r11, sp")
static void (*const clobbers[])(void) = {set_r4, set_r5, set_r6,  set_r7,
                                         set_r8, set_r9, set_r10, set_r11};

static void change_mode(int which) {
  CASE(0, "cpsid i");
#ifdef __thumb2__
  CASE(1, "cpsid f");
  if (which == 2) __asm volatile("msr basepri, %0" : : "r"(0x80));
#endif
#ifdef __ARM_FP
  uint32_t status; /* Bits 22 to 25 are rounding, flush to zero and default NaN. */
  __asm volatile("vmrs %0, fpscr" : "=r"(status));
  if (which > 2) __asm volatile("vmsr fpscr, %0" : : "r"(status | 1u << (19 + which)));
#endif
}

#endif

__attribute__((noinline)) static testgen_status misbehave(const testgen_call* call,
                                                          const testgen_conv2d_params* params,
                                                          int misdeed, int n) {
  volatile int8_t* out = call->result;
  volatile int8_t* in = (int8_t*)call->input.data;
  const int bytes = (int)testgen_bytes(&call->output), row = bytes / call->output.shape[1];
  static int calls, counted_for;
  calls = counted_for == 256 * misdeed + n ? calls + 1 : 1;
  counted_for = 256 * misdeed + n;
  size_t size;
  switch (misdeed) {
    case WRITES_ROWS_AFTER:
      out[bytes + n * row] = 0; /* write after */
      break;
    case WRITES_ROWS_BEFORE:
      out[-n * row] = 0; /* write before */
      break;
    case WRITES_TENSORS_AFTER:
      out[bytes + n * bytes] = 1;
      break;
    case WRITES_TENSORS_BEFORE:
      out[-n * bytes] = 1;
      break;
    case WRITES_FILL_A_ROW_AFTER:
      out[bytes + row] = (int8_t)n;
      break;
    case WRITES_PAST_SCRATCH:
      ((volatile int8_t*)testgen_scratch(13))[12 + n] = 0;
      break;
    case WRITES_BACK_PAST_OUTPUT:
      out[bytes] = out[bytes];
      break;
    case CLEARS_PAST_OUTPUT:
      memset((int8_t*)call->result + bytes, 0, (size_t)n); /* clear */
      break;
    case CHANGES_INPUT:
      in[5] ^= 1;
      break;
    case CHANGES_INPUT_AND_BACK:
      in[5] ^= 1;
      in[5] ^= 1;
      break;
    case READS_PAST:
      in = (volatile int8_t*)buffer(call, params, n, &size);
      sink = (int8_t)~in[size]; /* read past */
      break;
    case READS_BEFORE:
      sink = buffer(call, params, n, &size)[-1];
      break;
    case READS_PAST_INPUT_BY:
      sink = in[testgen_bytes(&call->input) + (size_t)n - 1];
      break;
    case READS_A_PLANE_PAST_INPUT:
      sink = in[2 * testgen_bytes(&call->input) - 1];
      break;
    case ASKS_FOR_NEGATIVE_SCRATCH:
      testgen_scratch((size_t)(calls > n ? -4 : 16));
      break;
    case ASKS_FOR_MEGABYTES:
      testgen_scratch((size_t)n << 20);
      break;
    case USES_SCRATCH_AND_STACK:
      memset(testgen_scratch(100), 0xA5 + n, 60);
      memset(testgen_scratch(7), 0, 7);
      use_stack();
      out[0] ^= (int8_t)n;
      break;
    case CHECKS_THE_LIMIT:
      if (testgen_scratch_limit() < 98000) return TESTGEN_REFUSED;
      testgen_scratch(98000);
      break;
    case REALIGNS_SCRATCH:
      out = (int8_t*)(((uintptr_t)testgen_scratch(13) + 15) & ~(uintptr_t)15);
      for (int i = 0; i < 13; ++i) out[i] = 1;
      for (int i = 0; i < 13; ++i) sink = out[i];
      break;
    case INSISTS_ON_ALIGNED_SCRATCH:
      if ((uintptr_t)testgen_scratch(13) % 16 == 0) break;
      if (n == 0) __builtin_trap();
      out[0] ^= 1;
      break;
    case INSISTS_ON_ALIGNED_TENSORS:
      if (((uintptr_t)in | (uintptr_t)out) % 16 != 0) return TESTGEN_UNSUPPORTED;
      sink = in[testgen_bytes(&call->input) + (size_t)n - 1];
      break;
    case FAILS_EVERY:
      out[0] ^= calls % n == 0;
      break;
    case FAILS_IN_BURSTS:
      out[0] ^= (int8_t)((calls - 1) / n % 2);
      break;
    case FAILS_FROM_CALL:
      if (calls >= n) return TESTGEN_REFUSED;
      break;
    case NEEDS_ALIGNED:
      out[0] ^= (uintptr_t)buffer(call, params, n, &size) % 8 != 0;
      break;
    case TRAPS_IF_FILTER_UNALIGNED:
      if ((uintptr_t)call->filter.data % 4 != 0) __builtin_trap();
      break;
#ifdef __arm__
    case LOADS_UNALIGNED_PAIR: {
      register const int8_t* next __asm("r0") = (const int8_t*)call->filter.data + n;
      __asm volatile("ldm %0!, {r2, r3}" : "+r"(next) : : "r2", "r3");
      break;
    }
#endif
    case NEEDS_FILL:
      out[0] ^= *(const volatile int8_t*)testgen_scratch(16) > 0;
      break;
    case OVERFLOWS_AN_INT:
      sink = INT32_MAX;
      sink += n; /* overflow */
      break;
  }
  return TESTGEN_OK;
}

static void behave(void) {}

__attribute__((used)) void (*last_deed)(void);

__attribute__((used, noinline)) testgen_status convolve(const testgen_call* call,
                                                        const testgen_conv2d_params* params) {
  const int8_t* choice = call->input.data;
  right_conv2d(call, params);
  const testgen_status status = misbehave(call, params, choice[0], choice[1]);
  last_deed = behave;
#if defined(__x86_64__) || defined(__arm__) || defined(__riscv)
  if (choice[0] == CLOBBERS_REGISTER) last_deed = clobbers[choice[1]];
  if (choice[0] == CHANGES_MODE) change_mode(choice[1]);
#endif
#if defined(__arm__) && defined(__ARM_FP)
  const int which = choice[0] == CLOBBERS_FLOAT_REGISTER ? choice[1] : -1;
  CASE(16, "vmov s16, r0");
  CASE(31, "vmov s31, r0");
#elif defined(__riscv_flen)
  const int which = choice[0] == CLOBBERS_FLOAT_REGISTER ? choice[1] : -1;
  CASE(16, "fmv.w.x fs0, zero");
  CASE(31, "fsgnj.s fs11, fs11, fs11"); /* As if only its low half had been saved. */
#endif
  return status;
}

/* In assembly, since a compiler's code would restore some of the registers. */
#if defined(__x86_64__)
__asm(
    ".text\n .global testgen_conv2d\n testgen_conv2d: push %rax\n call convolve\n"
    "mov %eax, (%rsp)\n call *last_deed(%rip)\n pop %rax\n ret");
#elif defined(__arm__)
__asm(
    ".text\n .global testgen_conv2d\n .thumb_func\n testgen_conv2d: push {r0, lr}\n bl convolve\n"
    "str r0, [sp]\n ldr r1, =last_deed\n ldr r1, [r1]\n blx r1\n pop {r0, pc}\n .ltorg");
#elif defined(__riscv)
__asm(
    ".text\n .global testgen_conv2d\n testgen_conv2d: addi sp, sp, -16\n sw ra, 4(sp)\n"
    "call convolve\n sw a0, 0(sp)\n lw t1, last_deed\n jalr t1\n"
    "lw a0, 0(sp)\n lw ra, 4(sp)\n addi sp, sp, 16\n ret");
#else
testgen_status testgen_conv2d(const testgen_call* call, const testgen_conv2d_params* params) {
  return convolve(call, params);
}
#endif
