// The memory of one run of a kernel, with guard bytes round every buffer.
#ifndef TESTGEN_BUFFERS_H_
#define TESTGEN_BUFFERS_H_

#include "testgen/text.h"

namespace testgen {

class Buffers {
 public:
  static const size_t kGuardBytes = 64;
  static const int kMostBuffers = 8;

  // Buffers and their guards start out filled with `fill`.
  void Begin(uint8_t fill);

  // Starts `offset` bytes past a 16-byte boundary. With `original`, it is a copy that must stay
  // one. Null if there is no room.
  void* Add(const char* name, size_t bytes, size_t offset = 0, const void* original = nullptr);

  // Each describes the first damage of its kind, if there is any.
  bool FindStrayWrite(Text& report) const;
  bool FindChangedInput(Text& report) const;

  void ReleaseAll();

  bool full() const { return count_ == kMostBuffers; }
  size_t bytes_asked() const { return bytes_asked_; }

 private:
  struct Buffer {
    const char* name;
    const uint8_t* original;
    uint8_t* block;
    size_t start;
    size_t end;
  };

  Buffer buffers_[kMostBuffers];
  int count_;
  size_t bytes_asked_;
  uint8_t fill_;
};

}  // namespace testgen

#endif  // TESTGEN_BUFFERS_H_
