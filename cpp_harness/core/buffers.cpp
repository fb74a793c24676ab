#include "testgen/buffers.h"

#include <string.h>

#include "testgen/platform.h"

// Poisoned guards let AddressSanitizer stop at a stray read too.
#ifdef TESTGEN_SANITIZE
extern "C" void __asan_poison_memory_region(void const volatile*, size_t);
extern "C" void __asan_unpoison_memory_region(void const volatile*, size_t);
#define TESTGEN_POISON __asan_poison_memory_region
#define TESTGEN_UNPOISON __asan_unpoison_memory_region
#else
#define TESTGEN_POISON(start, bytes) static_cast<void>(0)
#define TESTGEN_UNPOISON(start, bytes) static_cast<void>(0)
#endif

namespace testgen {

static size_t BlockBytes(size_t buffer_end) {
  return (buffer_end + Buffers::kGuardBytes + 15) / 16 * 16;
}

void Buffers::Begin(uint8_t fill) {
  fill_ = fill;
  count_ = 0;
  bytes_asked_ = 0;
}

void* Buffers::Add(const char* name, size_t bytes, size_t offset, const void* original) {
  const size_t start = kGuardBytes + offset;
  const size_t end = start + (bytes < SIZE_MAX / 2 ? bytes : SIZE_MAX / 2);
  bytes_asked_ += BlockBytes(end);
  uint8_t* block = static_cast<uint8_t*>(platform::Allocate(BlockBytes(end)));
  if (block == nullptr) return nullptr;
  buffers_[count_++] = {name, static_cast<const uint8_t*>(original), block, start, end};
  memset(block, fill_, BlockBytes(end));
  if (original != nullptr) memcpy(block + start, original, bytes);
  TESTGEN_POISON(block, start);
  TESTGEN_POISON(block + end, BlockBytes(end) - end);
  return block + start;
}

bool Buffers::FindStrayWrite(Text& report) const {
  for (const Buffer* buffer = buffers_; buffer != buffers_ + count_; ++buffer) {
    TESTGEN_UNPOISON(buffer->block, BlockBytes(buffer->end));
    size_t before = buffer->start;
    for (const uint8_t* byte = buffer->block; before > 0 && *byte == fill_; ++byte) --before;
    size_t after = BlockBytes(buffer->end) - buffer->end;
    while (after > 0 && buffer->block[buffer->end + after - 1] == fill_) --after;
    if (before == 0 && after == 0) continue;
    const size_t reach = after != 0 ? after : before;
    report << "Stray write " << (reach >= kGuardBytes ? "at least " : "up to ") << reach
           << " byte(s) " << (after != 0 ? "past the end" : "before the start") << " of the "
           << buffer->name << " (" << buffer->end - buffer->start << " bytes).\n";
    return true;
  }
  return false;
}

bool Buffers::FindChangedInput(Text& report) const {
  for (const Buffer* buffer = buffers_; buffer != buffers_ + count_; ++buffer) {
    if (buffer->original == nullptr) continue;
    for (size_t i = 0; i < buffer->end - buffer->start; ++i) {
      if (buffer->block[buffer->start + i] == buffer->original[i]) continue;
      report << "The kernel changed its " << buffer->name << ", first at byte " << i << ".\n";
      return true;
    }
  }
  return false;
}

void Buffers::ReleaseAll() {
  while (count_ > 0) {
    const Buffer& buffer = buffers_[--count_];
    TESTGEN_UNPOISON(buffer.block, BlockBytes(buffer.end));
    platform::Release(buffer.block, BlockBytes(buffer.end));
  }
}

}  // namespace testgen
