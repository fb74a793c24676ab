// The memory of a machine with a C library.
#include "memory.h"

#include <stdlib.h>
#include <string.h>
#if defined(__unix__) || defined(__APPLE__)
#include <sys/mman.h>
#include <unistd.h>
#endif
#if defined(__linux__)
#include <link.h>
#endif

#include "testgen/platform.h"

namespace testgen {
namespace platform {

size_t Available() { return SIZE_MAX / 2; }

#ifdef MAP_ANONYMOUS

// Each block has pages of its own, in a stretch of addresses that is otherwise all fence.
// Mapping takes longer than a small case, so the stretches are kept.
struct Slot {
  char* first;  // Of the pages that can be opened.
  size_t capacity;
  size_t fence_bytes;
  size_t open_bytes;
  bool in_use, fenced, read_only;
};

static Slot slots[128];  // For Buffers::kMostBuffers, and the harness's own blocks.

size_t FenceGranule() {
  static const size_t page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return page;
}

static size_t WholePages(size_t bytes) {
  return (bytes + FenceGranule() - 1) / FenceGranule() * FenceGranule();
}

// The fences are as long as a 32-bit index reaches, unless the address space is rationed.
static bool Reserve(Slot& slot, size_t bytes) {
  if (slot.first != nullptr)
    munmap(slot.first - slot.fence_bytes, slot.capacity + 2 * slot.fence_bytes);
  slot = Slot();
  const size_t kLeastCapacity = 1 << 20;
  const size_t capacity = bytes < kLeastCapacity ? kLeastCapacity : bytes;
  const size_t longest = size_t{1} << (sizeof(size_t) > 4 ? 33 : 22);
  for (size_t fence = longest; fence >= FenceGranule(); fence /= 1024) {
    void* pages =
        mmap(nullptr, capacity + 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) continue;
    slot.first = static_cast<char*>(pages) + fence;
    slot.capacity = capacity;
    slot.fence_bytes = fence;
    return true;
  }
  return false;
}

static Slot* OpenSlot(size_t bytes) {
  for (Slot& slot : slots) {
    if (slot.in_use) continue;
    if (bytes > slot.capacity && !Reserve(slot, bytes)) return nullptr;
    if (bytes < slot.open_bytes) mprotect(slot.first + bytes, slot.open_bytes - bytes, PROT_NONE);
    if (bytes > slot.open_bytes || slot.read_only) {
      if (mprotect(slot.first, bytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
    }
    slot.open_bytes = bytes;
    slot.in_use = true;
    slot.fenced = slot.read_only = false;
    return &slot;
  }
  return nullptr;
}

static Slot* SlotAt(uintptr_t address) {
  for (Slot& slot : slots) {
    const uintptr_t lowest = reinterpret_cast<uintptr_t>(slot.first) - slot.fence_bytes;
    if (slot.in_use && address - lowest < slot.capacity + 2 * slot.fence_bytes) return &slot;
  }
  return nullptr;
}

void* Allocate(size_t bytes) {
  const size_t with_slack = bytes + (kReadSlack + 15) / 16 * 16;
  const Slot* slot = bytes < Available() ? OpenSlot(WholePages(with_slack)) : nullptr;
  if (slot == nullptr) return nullptr;
  // So that a read before the block finds the same in every run.
  const size_t unused = slot->open_bytes - with_slack;
  return static_cast<char*>(memset(slot->first, 0, unused)) + unused;
}

void Release(void* block, size_t) { SlotAt(reinterpret_cast<uintptr_t>(block))->in_use = false; }

void* AllocateFenced(size_t bytes, size_t) {
  Slot* slot = OpenSlot(bytes);
  if (slot == nullptr) return nullptr;
  slot->fenced = true;
  return slot->first;
}

void MakeReadOnly(void* fenced, size_t) {
  Slot* slot = SlotAt(reinterpret_cast<uintptr_t>(fenced));
  slot->read_only = mprotect(slot->first, slot->open_bytes, PROT_READ) == 0;
}

void ReleaseFenced() {
  for (Slot& slot : slots) slot.in_use = slot.in_use && !slot.fenced;
}

// More than a microcontroller has. AddressSanitizer moves variables off the stack, and pads the
// rest.
size_t StackBelow(uintptr_t) { return IsSanitized() ? 0 : 256 << 10; }

}  // namespace platform

bool host::IsAmongBuffers(uintptr_t address) { return platform::SlotAt(address) != nullptr; }

#else

// The byte before each block says how far it was moved to align it.
void* Allocate(size_t bytes) {
  uint8_t* raw = static_cast<uint8_t*>(malloc(bytes + 16));
  if (raw == nullptr) return nullptr;
  const uint8_t moved = static_cast<uint8_t>(16 - reinterpret_cast<uintptr_t>(raw) % 16);
  raw[moved - 1] = moved;
  return raw + moved;
}

void Release(void* block, size_t) {
  uint8_t* aligned = static_cast<uint8_t*>(block);
  free(aligned - aligned[-1]);
}

size_t FenceGranule() { return 0; }
void* AllocateFenced(size_t, size_t) { return nullptr; }
void MakeReadOnly(void*, size_t) {}
void ReleaseFenced() {}
size_t StackBelow(uintptr_t) { return 0; }

}  // namespace platform

bool host::IsAmongBuffers(uintptr_t) { return false; }

#endif

#ifdef __linux__

uint32_t host::LinkedAddress(uintptr_t code) {
  // The executable comes first.
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* data) {
        uintptr_t& address = *static_cast<uintptr_t*>(data);
        const uintptr_t linked = address - module->dlpi_addr;
        address = 0;
        for (int i = 0; i < module->dlpi_phnum; ++i) {
          const auto& segment = module->dlpi_phdr[i];
          const bool is_code = segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0;
          if (is_code && linked - segment.p_vaddr < segment.p_memsz) address = linked;
        }
        return 1;
      },
      &code);
  return static_cast<uint32_t>(code);
}

#else

uint32_t host::LinkedAddress(uintptr_t) { return 0; }

#endif

}  // namespace testgen
