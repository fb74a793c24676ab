// SysTick counts a kernel's cost and ends one that hangs.
//
// On a chip it ticks with the core's clock. Under QEMU's -icount every instruction takes the same
// virtual time, so ticks convert exactly to instructions.
#include "../../bare/image.h"
#include "testgen/compact.h"
#include "testgen/platform.h"

extern "C" {

volatile struct {
  uint32_t wraps;
  uint32_t wraps_until_timeout;
} testgen_systick;

// In assembly, so that its length is known and can be taken off the count.
__attribute__((naked)) void SysTick_Handler() {
  __asm volatile(
      ".syntax unified\n"
      "ldr r0, =testgen_systick\n"
      "ldr r1, [r0]\n adds r1, #1\n str r1, [r0]\n"
      "ldr r1, [r0, #4]\n subs r1, #1\n str r1, [r0, #4]\n"
      "beq 1f\n"
      "bx lr\n"
      "1: ldr r0, =testgen_hang_handler\n bx r0\n"
      ".ltorg");
}

}  // extern "C"

namespace testgen {
namespace platform {

using image::Register;

const uintptr_t kControl = 0xE000E010, kReload = 0xE000E014, kValue = 0xE000E018;
const uintptr_t kInterruptState = 0xE000ED04;
const uint32_t kPending = 1 << 26, kClearPending = 1 << 25;
const uint32_t kTickMask = 0xFFFFFF;
const uint32_t kHandlerInstructions = 9;

// QEMU runs with -icount shift=8: 256 ns an instruction.
const uint64_t kTicksInThousandSteps = TESTGEN_EMULATED ? TESTGEN_CLOCK_HZ / 1000000 * 256 : 1000;

// SysTick is optional on Armv6-M, where its registers then read as zero.
static bool HasSysTick() { return Register(kReload) == kTickMask; }

void Watch(uint64_t operations, bool) {
  image::MarkRecoveryPoint();
  image::WatchFences(true);
  const uint64_t steps = image::StepsAllowed(operations);
  const uint32_t wraps =
      static_cast<uint32_t>(Quotient(steps, 1000) * kTicksInThousandSteps >> 24) + 1;
  testgen_systick.wraps_until_timeout = testgen_image_timeout != 0 ? wraps : 0;
  Register(kReload) = kTickMask;
  Register(kValue) = 0;
  Register(kControl) = 7;  // Enabled, with its interrupt, on the core's clock.
}

void Unwatch() {
  image::ClearRecoveryPoint();
  image::WatchFences(false);
  Register(kControl) = 4;
  Register(kInterruptState) = kClearPending;
}

void StartCounting() {
  Register(kValue) = 0;
  testgen_systick.wraps = 0;
}

uint64_t Count() {
  uint32_t primask;
  __asm volatile("mrs %0, primask\n cpsid i" : "=r"(primask) : : "memory");
  const uint32_t since_wrap = (0 - Register(kValue)) & kTickMask;
  const bool pending = (Register(kInterruptState) & kPending) != 0;
  const uint64_t handled = testgen_systick.wraps;
  __asm volatile("msr primask, %0" : : "r"(primask) : "memory");
  const uint64_t ticks = ((handled + (pending && since_wrap < kTickMask / 2)) << 24) + since_wrap;
  if (!TESTGEN_EMULATED) return ticks;
  const uint64_t steps = (ticks * 1000 + kTicksInThousandSteps / 2) / kTicksInThousandSteps;
  return steps - handled * kHandlerInstructions;
}

const char* CountUnit() {
  if (!HasSysTick()) return nullptr;
  return TESTGEN_EMULATED ? "instructions" : "cycles";
}

}  // namespace platform
}  // namespace testgen
