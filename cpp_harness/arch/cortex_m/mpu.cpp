// The MPU guards the stack's edge and the flash, and makes the fences between buffers.
#include "../../bare/image.h"
#include "../../bare/pool.h"
#include "testgen/platform.h"

namespace testgen {

#if __ARM_ARCH_ISA_THUMB >= 2

using image::Register;

const uintptr_t kType = 0xE000ED90, kControl = 0xE000ED94, kNumber = 0xE000ED98;
const uintptr_t kBase = 0xE000ED9C, kAttributes = 0xE000EDA0;

// The pool is cut into granules, any of which can be a fence. On Armv7-M each is an eighth of one
// of six regions. QEMU misses an access across a boundary that is finer than its pages of 1 KB.
const uint32_t kMostGranules = 48, kLeastGranule = 1024;

static struct {
  uintptr_t origin;
  size_t granule;
  uint64_t raised;   // A bit for each granule.
  uint64_t applied;  // As the MPU has it.
  size_t bytes_taken;
  uint32_t regions_used;
  bool is_watching;
} fences;

static uint32_t RegionCount() { return Register(kType) >> 8 & 0xFF; }

static void SetRegion(uint32_t number, uint32_t base, uint32_t attributes) {
  Register(kNumber) = number;
  Register(kBase) = base;
  Register(kAttributes) = attributes;
}

#if __ARM_ARCH >= 8

static void ProtectFlashAndStack() {
  SetRegion(0, TESTGEN_FLASH_START | 6,  // Read-only.
            ((TESTGEN_FLASH_START + TESTGEN_FLASH_SIZE - 1) & ~31u) | 1);
}

static void PrepareFences() {}

// No setting denies a privileged read, but two regions over one address do.
static void ProgramFences() {
  uint32_t number = 1;
  const auto cover = [&number](uint32_t first, uint32_t end) {
    const uint32_t kWriteBack = 1 << 1;
    SetRegion(number++, fences.origin + first * fences.granule,
              (fences.origin + end * fences.granule - 32) | kWriteBack | 1);
  };
  if (fences.raised != 0) {
    cover(__builtin_ctzll(fences.raised), 64 - __builtin_clzll(fences.raised));
  }
  for (uint64_t left = fences.raised; left != 0 && number < RegionCount();) {
    const uint32_t first = __builtin_ctzll(left);
    const uint32_t end = first + __builtin_ctzll(~(left >> first));
    cover(first, end);
    left = left >> end << end;
  }
  for (uint32_t unused = number; unused < fences.regions_used; ++unused) {
    Register(kNumber) = unused;
    Register(kAttributes) = 0;
  }
  fences.regions_used = number;
}

#else

// A region is a power of two in size, and aligned to it.
static uint32_t SizeField(uint32_t size) { return (30u - __builtin_clz(size)) << 1 | 1; }

const uint32_t kNoAccess = 1 << 28, kFirstFenceRegion = 2;

static void ProtectFlashAndStack() {
  const uint32_t flash = TESTGEN_FLASH_START, flash_size = TESTGEN_FLASH_SIZE;
  if ((flash_size & (flash_size - 1)) == 0 && flash % flash_size == 0) {
    SetRegion(0, flash, 6 << 24 | 1 << 17 | SizeField(flash_size));  // Read-only, cacheable.
  }
  const uint32_t guard_size = 1u << __builtin_ctz(TESTGEN_RAM_START | 1 << 24);
  const uint32_t guard = TESTGEN_RAM_START - guard_size;
  if (guard_size >= 32 && (guard >= flash + flash_size || TESTGEN_RAM_START <= flash)) {
    SetRegion(1, guard, kNoAccess | SizeField(guard_size));
  }
}

static void ProgramFences() {
  const uint32_t region_size = 8 * fences.granule;
  for (uint32_t i = 0; i < kMostGranules / 8; ++i) {
    const uint8_t raised = static_cast<uint8_t>(fences.raised >> 8 * i);
    if (raised == static_cast<uint8_t>(fences.applied >> 8 * i)) continue;
    const uint32_t attributes = kNoAccess | (raised ^ 0xFFu) << 8 | SizeField(region_size);
    Register(kNumber) = kFirstFenceRegion + i;
    Register(kAttributes) = raised != 0 ? attributes : 0;
  }
}

static void PrepareFences() {
  for (uint32_t i = 0; i < kMostGranules / 8; ++i) {
    SetRegion(kFirstFenceRegion + i, fences.origin + i * 8 * fences.granule, 0);
  }
}

#endif

static void ApplyFences() {
  if (fences.raised == fences.applied) return;
  ProgramFences();
  fences.applied = fences.raised;
  __asm volatile("dsb\n isb" ::: "memory");
}

void image::WatchFences(bool is_watching) {
  fences.is_watching = is_watching;
  if (is_watching) ApplyFences();
}

static void ChooseGranule() {
  const uintptr_t end = PoolTop(), start = end - platform::Available();
  for (fences.granule = kLeastGranule;; fences.granule *= 2) {
    fences.origin = start & ~(8 * fences.granule - 1);
    if ((end - fences.origin - 1) / fences.granule < kMostGranules) return PrepareFences();
  }
}

// The stack lies at the start of RAM, so an overflow leaves RAM. Not every chip faults there, and
// QEMU's flash is writable, so both are protected wherever the core can.
void image::ProtectMemory() {
#ifdef TESTGEN_OWN_LINKER_SCRIPT
  const bool knows_the_map = false;
#else
  const bool knows_the_map = true;
#if __ARM_ARCH >= 8
  __asm volatile("msr msplim, %0" : : "r"(testgen_stack_limit));
#endif
#endif
  const bool is_the_users = !knows_the_map && (Register(kControl) & 1) != 0;
  if (RegionCount() < 2 || is_the_users) return;
#if __ARM_ARCH >= 8
  Register(0xE000EDC0) = 0xFFAA;  // MAIR0: normal memory, write-through and then write-back.
#endif
  if (knows_the_map) ProtectFlashAndStack();
  if (RegionCount() >= 8) ChooseGranule();
  Set<uint32_t>(kControl, ~0u, 5);  // On, with the default map everywhere else.
}

namespace platform {

size_t FenceGranule() { return fences.granule; }

// The fence below one buffer is also above the next.
void* AllocateFenced(size_t bytes, size_t fence_bytes) {
  const size_t granule = fences.granule;
  const uintptr_t top = PoolTop();
  const size_t odd_bytes = (top - fences.origin) % granule;
  const uint32_t end = (top - fences.origin) / granule;
  const bool is_below_fence = odd_bytes == 0 && (fences.raised >> end & 1) != 0;
  const uint32_t wanted = fence_bytes / granule;
  const uint32_t above = wanted != 0 || is_below_fence ? wanted : 1;
  const uint32_t below = wanted != 0 ? wanted : 1;
  const uint32_t granules = above + bytes / granule + below;
  const size_t taken = odd_bytes + granules * granule;
  char* lowest = static_cast<char*>(Allocate(taken));
  if (lowest == nullptr) return nullptr;
  fences.bytes_taken += taken;
  fences.raised |= ((uint64_t{1} << above) - 1) << (end - above);
  fences.raised |= ((uint64_t{1} << below) - 1) << (end - granules);
  if (fences.is_watching) ApplyFences();
  return lowest + below * granule;
}

void ReleaseFenced() {
  Release(nullptr, fences.bytes_taken);
  fences.bytes_taken = 0;
  fences.raised = 0;
  ApplyFences();
}

}  // namespace platform

#else

void image::ProtectMemory() {}
void image::WatchFences(bool) {}
size_t platform::FenceGranule() { return 0; }
void* platform::AllocateFenced(size_t, size_t) { return nullptr; }
void platform::ReleaseFenced() {}

#endif

// The regions are all spent on fences.
void platform::MakeReadOnly(void*, size_t) {}

}  // namespace testgen
