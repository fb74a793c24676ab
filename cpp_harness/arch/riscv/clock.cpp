// minstret or mcycle counts a kernel's cost, and the machine timer ends one that hangs.
#include "../../bare/image.h"
#include "testgen/platform.h"

namespace testgen {

const uint32_t kTimerInterrupt = 1 << 7;

void image::StopTimer() { TESTGEN_CHANGE_CSR(c, mie, kTimerInterrupt); }

namespace platform {

#ifdef TESTGEN_CLINT

static void StartTimer(uint64_t steps) {
  using image::Register;
  const uintptr_t kCompare = TESTGEN_CLINT + 0x4000, kTime = TESTGEN_CLINT + 0xBFF8;
  // QEMU runs with -icount shift=0: an instruction takes a nanosecond.
  const uint64_t kStepsASecond = TESTGEN_EMULATED ? 1000000000 : TESTGEN_CLOCK_HZ;
  uint32_t high, low;
  do {
    high = Register(kTime + 4);
    low = Register(kTime);
  } while (high != Register(kTime + 4));
  const uint64_t ticks = steps / kStepsASecond * TESTGEN_TIMER_HZ +
                         steps % kStepsASecond * TESTGEN_TIMER_HZ / kStepsASecond;
  const uint64_t due = (uint64_t{high} << 32 | low) + ticks;
  Register(kCompare + 4) = static_cast<uint32_t>(due >> 32);
  Register(kCompare) = static_cast<uint32_t>(due);
  TESTGEN_CHANGE_CSR(s, mie, kTimerInterrupt);
}

#else

// With no timer, testgen ends a hung image from outside.
static void StartTimer(uint64_t) {}

#endif

void Watch(uint64_t operations, bool) {
  image::MarkRecoveryPoint();
  image::WatchFences(true);
  if (testgen_image_timeout != 0) StartTimer(image::StepsAllowed(operations));
}

void Unwatch() {
  image::StopTimer();
  image::ClearRecoveryPoint();
  image::WatchFences(false);
}

// It takes as many instructions whether or not the low half wraps meanwhile, so counts are exact.
static uint64_t Now() {
#if TESTGEN_EMULATED
  const uint32_t before = TESTGEN_READ_CSR(minstreth), low = TESTGEN_READ_CSR(minstret);
  const uint32_t after = TESTGEN_READ_CSR(minstreth);
#else
  const uint32_t before = TESTGEN_READ_CSR(mcycleh), low = TESTGEN_READ_CSR(mcycle);
  const uint32_t after = TESTGEN_READ_CSR(mcycleh);
#endif
  return uint64_t{after - ((after - before) & low >> 31)} << 32 | low;
}

static uint64_t start_of_count;

void StartCounting() { start_of_count = Now(); }
uint64_t Count() { return Now() - start_of_count; }
const char* CountUnit() { return TESTGEN_EMULATED ? "instructions" : "cycles"; }

}  // namespace platform
}  // namespace testgen
