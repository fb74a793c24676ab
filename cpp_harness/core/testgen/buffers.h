// The memory of one run of a kernel: a list of named buffers, each between guards.
#ifndef TESTGEN_BUFFERS_H_
#define TESTGEN_BUFFERS_H_

#include "testgen/outcome.h"
#include "testgen/platform.h"

namespace testgen {

// The name of what testgen_scratch() gives.
extern const char kScratch[];

struct Contents {
  const char* name;
  size_t bytes;
  const void* original;  // If there is one, the buffer is a copy that must stay one.
};

// A guard is bytes that hold the fill, so it shows a write afterwards. A fence stops any access.
class Buffers {
 public:
  static const size_t kGuardBytes = 64;
  // With more, a Cortex-M0 takes more instructions in Add().
  static const int kMostBuffers = platform::kIsTiny ? 12 : sizeof(void*) > 4 ? 120 : 32;
  static const int kMostOperands = kMostBuffers - 1;  // One is always left for scratch.

  // Buffers and their guards start out filled with `fill`.
  void Begin(uint8_t fill);

  // Each of these gives null if there is no room.
  // Between the least guards, `offset` bytes past a 16-byte boundary.
  void* Add(const char* name, size_t bytes, size_t offset = 0, const void* original = nullptr);
  // The same, with guards of `guard_bytes`.
  void* AddSpaced(const Contents& contents, size_t offset, size_t guard_bytes);
  // Right behind a fence, or ending as near to one as `alignment` and the read slack allow.
  // `guard_bytes` of the other side are a guard.
  void* AddFenced(const Contents& contents, Side fenced_side, size_t alignment, size_t fence_bytes,
                  size_t guard_bytes);
  void MakeCopiesReadOnly();

  // The buffer that an access here most likely strayed from.
  Place Locate(uintptr_t address, bool is_write) const;
  // Once the kernel is done, so that the guards can be read.
  void Unpoison() const;
  // Each gives the first damage of its kind, or a place with no buffer.
  Place FindStrayWrite() const;
  Place FindChangedInput() const;

  struct Census {
    size_t bytes;
    size_t largest;
    int count;
    int writable;
    size_t scratch_asked;
    size_t scratch_touched;  // Up to the last byte that changed, in each piece.
  };
  Census TakeCensus() const;

  void ReleaseAll();

  int count() const { return count_; }
  // In the order in which they were added.
  uint8_t* DataAt(int index) const { return buffers_[index].block + buffers_[index].start; }

  bool full() const { return count_ == kMostBuffers; }
  size_t bytes_asked() const { return bytes_asked_; }
  // About the size of the buffer that Add() had no room for.
  size_t BytesRefused() const;

  // Between these two it claims to be full, and nothing else may be called. See testgen_scratch().
  void Close();
  bool Reopen();  // False if it was open.

 private:
  struct Buffer {
    const char* name;
    const uint8_t* original;
    uint8_t* block;  // The first byte of the guard before it.
    size_t start;
    size_t end;
  };

  void* Install(const Contents& contents, uint8_t* block, size_t start, size_t block_bytes);
  size_t BlockBytesOf(int index) const;
  bool IsFenced(int index) const { return !platform::kIsTiny && fenced_[index]; }

  Buffer buffers_[kMostBuffers];
  int count_;
  size_t bytes_asked_;
  uint8_t fill_;
  uint8_t count_when_closed_;  // Plus 1, or 0 if open.
  bool fenced_[kMostBuffers];
  size_t block_bytes_[kMostBuffers];  // 0 for those from Add().
};

}  // namespace testgen

#endif  // TESTGEN_BUFFERS_H_
