// Physical memory protection guards the flash and the stack's edge, and makes the fences.
//
// Machine mode ignores entries that are not locked, and a locked one stays until reset. So the
// image sets mstatus.MPRV, under which its loads and stores are checked as if it ran in user mode.
#include "../../bare/image.h"
#include "../../bare/pool.h"
#include "testgen/platform.h"

namespace testgen {
namespace {

const int kEntries = 16;
const uint8_t kAlignedPowerOfTwo = 0x18, kNoRights = 0, kReadAndRun = 5, kAllRights = 7;
// A fence takes one entry, and so is one granule. QEMU is slow within a page that one only touches.
const size_t kLeastGranule = 4096, kMostGranules = 64;

struct {
  uint32_t addresses[kEntries];
  alignas(4) uint8_t settings[kEntries];
  int fixed, used;  // Entries. The last is not among them, and allows everything else.
  size_t granule;
  size_t bytes_taken;
  uintptr_t lowest_fence;
  bool is_applied, is_watching;
} pmp;

bool HasMode(char letter) { return (TESTGEN_READ_CSR(misa) >> (letter - 'A') & 1) != 0; }

void AddEntry(uintptr_t start, size_t bytes, uint8_t rights) {
  pmp.addresses[pmp.used] = (start | (bytes / 2 - 1)) >> 2;
  pmp.settings[pmp.used++] = kAlignedPowerOfTwo | rights;
  pmp.is_applied = false;
}

// A core that can translate addresses may have cached the old rights with them.
void ForgetCachedRights() {
  if (HasMode('S')) __asm volatile("sfence.vma" ::: "memory");
}

void Apply() {
  if (pmp.is_applied) return;
  __asm volatile(
      ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n lw t0, 4*\\n(%0)\n csrw pmpaddr\\n, t0\n "
      ".endr\n"
      ".irp n, 3,2,1,0\n lw t0, 4*\\n(%1)\n csrw pmpcfg\\n, t0\n .endr"
      :
      : "r"(pmp.addresses), "r"(pmp.settings)
      : "t0", "memory");
  ForgetCachedRights();
  pmp.is_applied = true;
}

// The stack lies at the start of RAM, so an overflow leaves RAM.
void ProtectFlashAndStack() {
#ifndef TESTGEN_OWN_LINKER_SCRIPT
  const uint32_t flash = TESTGEN_FLASH_START, flash_size = TESTGEN_FLASH_SIZE;
  const bool fits_an_entry = (flash_size & (flash_size - 1)) == 0 && flash % flash_size == 0;
  if (fits_an_entry) AddEntry(flash, flash_size, kReadAndRun);
  if (fits_an_entry && flash + flash_size == TESTGEN_RAM_START) return;
  const uint32_t guard_size = 1u << __builtin_ctz(TESTGEN_RAM_START | 1 << 16);
  AddEntry(TESTGEN_RAM_START - guard_size, guard_size, kReadAndRun);
#endif
}

}  // namespace

void image::CheckAccesses() {
  if (pmp.granule == 0) return;
  const uint32_t kPreviousMode = 3 << 11, kAsInPreviousMode = 1 << 17;
  TESTGEN_CHANGE_CSR(c, mstatus, kPreviousMode);
  TESTGEN_CHANGE_CSR(s, mstatus, kAsInPreviousMode);
  ForgetCachedRights();
}

void image::ProtectMemory() {
  if (!HasMode('U') || TESTGEN_READ_CSR(pmpcfg0) != 0) return;  // Or else the entries are in use.
  TESTGEN_CHANGE_CSR(w, pmpaddr15, ~0u);
  if (TESTGEN_READ_CSR(pmpaddr15) == 0) return;  // There are fewer.
  pmp.addresses[kEntries - 1] = ~0u;
  pmp.settings[kEntries - 1] = kAlignedPowerOfTwo | kAllRights;
  ProtectFlashAndStack();
  pmp.fixed = pmp.used;
  pmp.granule = kLeastGranule;
  while (pmp.granule * kMostGranules < platform::Available()) pmp.granule *= 2;
  Apply();
  CheckAccesses();
}

void image::WatchFences(bool is_watching) {
  pmp.is_watching = is_watching;
  if (is_watching && pmp.granule != 0) Apply();
}

namespace platform {

size_t FenceGranule() { return pmp.granule; }

// The fence below one buffer is also above the next.
void* AllocateFenced(size_t bytes, size_t) {
  const size_t granule = pmp.granule;
  const uintptr_t top = PoolTop();
  const int new_fences = top == pmp.lowest_fence ? 1 : 2;
  if (pmp.used + new_fences >= kEntries) return nullptr;
  const size_t taken = top % granule + bytes + static_cast<size_t>(new_fences) * granule;
  char* lowest = static_cast<char*>(Allocate(taken));
  if (lowest == nullptr) return nullptr;
  pmp.bytes_taken += taken;
  pmp.lowest_fence = reinterpret_cast<uintptr_t>(lowest);
  AddEntry(pmp.lowest_fence, granule, kNoRights);
  if (new_fences == 2) AddEntry(pmp.lowest_fence + granule + bytes, granule, kNoRights);
  if (pmp.is_watching) Apply();
  return lowest + granule;
}

// The entries are all spent on fences.
void MakeReadOnly(void*, size_t) {}

void ReleaseFenced() {
  Release(nullptr, pmp.bytes_taken);
  pmp.bytes_taken = pmp.lowest_fence = 0;
  while (pmp.used > pmp.fixed) pmp.settings[--pmp.used] = 0;
  pmp.is_applied = false;
  Apply();
}

}  // namespace platform
}  // namespace testgen
