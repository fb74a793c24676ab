#include "testgen/buffers.h"

#include <string.h>

#include "testgen/compact.h"

// Poisoned guards let AddressSanitizer stop at a stray read too.
#ifdef TESTGEN_SANITIZE
extern "C" void __asan_poison_memory_region(void const volatile*, size_t);
extern "C" void __asan_unpoison_memory_region(void const volatile*, size_t);
#define TESTGEN_POISON __asan_poison_memory_region
#define TESTGEN_UNPOISON __asan_unpoison_memory_region
#else
#define TESTGEN_POISON(start, bytes) (static_cast<void>(start), static_cast<void>(bytes))
#define TESTGEN_UNPOISON TESTGEN_POISON
#endif

namespace testgen {

const char kScratch[] = "scratch";

// Guards can be long, and a small C library works byte by byte.
typedef uintptr_t __attribute__((may_alias)) Word;

static bool StartsWord(const uint8_t* byte) {
  return reinterpret_cast<uintptr_t>(byte) % sizeof(Word) == 0;
}

static uintptr_t Repeated(uint8_t fill) { return UINTPTR_MAX / 0xFF * fill; }

// How many of these bytes hold the fill, counting from the first.
static size_t FilledFromStart(const uint8_t* first, size_t bytes, uint8_t fill) {
  const uint8_t *next = first, *end = first + bytes;
  while (next != end && !StartsWord(next) && *next == fill) ++next;
  if (StartsWord(next)) {
    const uintptr_t word = Repeated(fill);
    for (; end - next >= 4 * static_cast<ptrdiff_t>(sizeof(Word)); next += 4 * sizeof(Word)) {
      const Word* four = reinterpret_cast<const Word*>(next);
      if (((four[0] ^ word) | (four[1] ^ word) | (four[2] ^ word) | (four[3] ^ word)) != 0) break;
    }
  }
  while (next != end && *next == fill) ++next;
  return static_cast<size_t>(next - first);
}

// How many bytes there are up to the last that does not hold the fill.
static size_t ReachOfChanges(const uint8_t* first, size_t bytes, uint8_t fill) {
  if (FilledFromStart(first, bytes, fill) == bytes) return 0;
  while (first[bytes - 1] == fill) --bytes;
  return bytes;
}

static size_t RoundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) & ~(unit - 1); }

static size_t Least(size_t a, size_t b) { return a < b ? a : b; }

static size_t BlockBytes(size_t buffer_end) {
  return (buffer_end + Buffers::kGuardBytes + 15) / 16 * 16;
}

static void PoisonGuards(uint8_t* block, size_t start, size_t end, size_t block_bytes) {
  const size_t readable = Least(end + platform::kReadSlack, block_bytes);
  TESTGEN_POISON(block, start);
  TESTGEN_POISON(block + readable, block_bytes - readable);
}

void Buffers::Begin(uint8_t fill) {
  fill_ = fill;
  bytes_asked_ = 0;
}

// An adapter's cost may include this function, so a change to it moves users' stored baselines.
void* Buffers::Add(const char* name, size_t bytes, size_t offset, const void* original) {
  const size_t start = kGuardBytes + offset;
  const size_t end = start + (bytes < SIZE_MAX / 2 ? bytes : SIZE_MAX / 2);
  bytes_asked_ += BlockBytes(end);
  uint8_t* block = static_cast<uint8_t*>(platform::Allocate(BlockBytes(end)));
  if (block == nullptr) return nullptr;
  buffers_[count_++] = {name, static_cast<const uint8_t*>(original), block, start, end};
  memset(block, fill_, BlockBytes(end));
  if (original != nullptr) memcpy(block + start, original, bytes);
  PoisonGuards(block, start, end, BlockBytes(end));
  return block + start;
}

void* Buffers::AddSpaced(const Contents& contents, size_t offset, size_t guard_bytes) {
  const size_t start = RoundUp(guard_bytes, 16) + offset;
  const size_t block_bytes = RoundUp(start + contents.bytes + guard_bytes, 16);
  uint8_t* block = static_cast<uint8_t*>(platform::Allocate(block_bytes));
  return block != nullptr ? Install(contents, block, start, block_bytes) : nullptr;
}

void* Buffers::AddFenced(const Contents& contents, Side fenced_side, size_t alignment,
                         size_t fence_bytes, size_t guard_bytes) {
  const size_t readable = RoundUp(contents.bytes + platform::kReadSlack, alignment);
  const size_t window = RoundUp(readable != 0 ? readable : 1, platform::FenceGranule());
  uint8_t* first = static_cast<uint8_t*>(platform::AllocateFenced(window, fence_bytes));
  if (first == nullptr) return nullptr;
  fenced_[count_] = true;
  const size_t block_bytes = Least(RoundUp(readable + guard_bytes, 16), window);
  if (fenced_side == Side::kBefore) return Install(contents, first, 0, block_bytes);
  return Install(contents, first + window - block_bytes, block_bytes - readable, block_bytes);
}

void* Buffers::Install(const Contents& contents, uint8_t* block, size_t start, size_t block_bytes) {
  const size_t end = start + contents.bytes;
  block_bytes_[count_] = block_bytes;
  buffers_[count_++] = {contents.name, static_cast<const uint8_t*>(contents.original), block, start,
                        end};
  const uintptr_t word = Repeated(fill_);
  for (size_t i = 0; i < block_bytes; i += 16) {
    Word* words = reinterpret_cast<Word*>(block + i);
    words[0] = words[1] = words[16 / sizeof(Word) - 2] = words[16 / sizeof(Word) - 1] = word;
  }
  if (contents.original != nullptr) memcpy(block + start, contents.original, contents.bytes);
  PoisonGuards(block, start, end, block_bytes);
  return block + start;
}

void Buffers::MakeCopiesReadOnly() {
  for (int i = 0; i < count_; ++i) {
    if (IsFenced(i) && buffers_[i].original != nullptr) {
      platform::MakeReadOnly(buffers_[i].block, BlockBytesOf(i));
    }
  }
}

size_t Buffers::BlockBytesOf(int index) const {
  return block_bytes_[index] != 0 ? block_bytes_[index] : BlockBytes(buffers_[index].end);
}

// A stray access is near its buffer for that buffer's size, and a write seldom starts from an
// input.
Place Buffers::Locate(uintptr_t address, bool is_write) const {
  Place best = Place();
  uint64_t best_remoteness = UINT64_MAX;
  for (const Buffer* buffer = buffers_; buffer != buffers_ + count_; ++buffer) {
    const uintptr_t first = reinterpret_cast<uintptr_t>(buffer->block + buffer->start);
    const size_t bytes = buffer->end - buffer->start;
    if (address - first < bytes)
      return {buffer->name, bytes, address - first, Side::kInside, false};
    const bool before = address < first;
    const size_t distance = before ? first - address : address - first - bytes + 1;
    // With an address space to spare, fences are so long that the nearest buffer is the one.
    const size_t size = platform::Available() > SIZE_MAX / 4 ? 0 : bytes;
    const uint64_t unlikeliness = is_write && buffer->original != nullptr && size != 0 ? 16 : 1;
    const uint64_t remoteness = distance <= kGuardBytes
                                    ? distance
                                    : Quotient(256 * unlikeliness * distance, size + 256) + 64;
    if (remoteness >= best_remoteness) continue;
    best_remoteness = remoteness;
    best = {buffer->name, bytes, distance, before ? Side::kBefore : Side::kAfter, false};
  }
  return best;
}

Place Buffers::FindStrayWrite() const {
  for (int i = 0; i < count_; ++i) {
    const Buffer& buffer = buffers_[i];
    const size_t guard_after = BlockBytesOf(i) - buffer.end;
    const size_t before = buffer.start - FilledFromStart(buffer.block, buffer.start, fill_);
    const size_t after = ReachOfChanges(buffer.block + buffer.end, guard_after, fill_);
    if (before == 0 && after == 0) continue;
    const uint8_t* furthest =
        buffer.block + (after != 0 ? buffer.end + after - 1 : buffer.start - before);
    Place place = Locate(reinterpret_cast<uintptr_t>(furthest), true);
    if (block_bytes_[i] == 0) {  // Its guards are short, so the damage is its own.
      place = {buffer.name, buffer.end - buffer.start, after != 0 ? after : before,
               after != 0 ? Side::kAfter : Side::kBefore, false};
    }
    place.at_least = after != 0 ? after == guard_after : before == buffer.start;
    return place;
  }
  return Place();
}

Place Buffers::FindChangedInput() const {
  for (const Buffer* buffer = buffers_; buffer != buffers_ + count_; ++buffer) {
    const uint8_t* copy = buffer->block + buffer->start;
    const size_t bytes = buffer->end - buffer->start;
    if (buffer->original == nullptr || memcmp(copy, buffer->original, bytes) == 0) continue;
    size_t offset = 0;
    while (copy[offset] == buffer->original[offset]) ++offset;
    return {buffer->name, bytes, offset, Side::kInside, false};
  }
  return Place();
}

Buffers::Census Buffers::TakeCensus() const {
  Census census = Census();
  for (int i = 0; i < count_; ++i) {
    const Buffer& buffer = buffers_[i];
    const size_t bytes = buffer.end - buffer.start;
    census.bytes += bytes;
    if (bytes > census.largest) census.largest = bytes;
    ++census.count;
    census.writable += buffer.original == nullptr;
    if (buffer.name != kScratch) continue;
    census.scratch_asked += bytes;
    census.scratch_touched += ReachOfChanges(buffer.block + buffer.start, bytes, fill_);
  }
  return census;
}

size_t Buffers::BytesRefused() const {
  size_t block_bytes = bytes_asked_;
  for (int i = 0; i < count_; ++i) block_bytes -= BlockBytesOf(i);
  return block_bytes - 2 * kGuardBytes;
}

void Buffers::Unpoison() const {
  for (int i = 0; i < count_; ++i) TESTGEN_UNPOISON(buffers_[i].block, BlockBytesOf(i));
}

void Buffers::ReleaseAll() {
  Unpoison();
  bool any_fenced = false;
  while (count_ > 0) {
    --count_;
    if (!IsFenced(count_)) platform::Release(buffers_[count_].block, BlockBytesOf(count_));
    any_fenced |= IsFenced(count_);
    fenced_[count_] = false;
    block_bytes_[count_] = 0;
  }
  if (any_fenced) platform::ReleaseFenced();
}

void Buffers::Close() {
  count_when_closed_ = static_cast<uint8_t>(count_ + 1);
  count_ = kMostBuffers;
}

bool Buffers::Reopen() {
  if (count_when_closed_ == 0) return false;
  count_ = count_when_closed_ - 1;
  count_when_closed_ = 0;
  return true;
}

}  // namespace testgen
