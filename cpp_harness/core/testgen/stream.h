// Runs cases that arrive one by one, so that nothing is compiled for each. See docs/formats.md.
#ifndef TESTGEN_STREAM_H_
#define TESTGEN_STREAM_H_

#include <string.h>

#include "testgen/case.h"

namespace testgen {

// Takes a frame's payload apart. Arrays stay where they are.
class Reader {
 public:
  explicit Reader(const uint8_t* payload) : next_(payload) {}

  // An integer or an enumerator.
  template <typename T>
  void Read(T& field) {
    int32_t word;
    Copy(&word);
    field = static_cast<T>(word);
  }
  void Read(float& field) { Copy(&field); }
  template <typename T, size_t kCount>
  void Read(T (&fields)[kCount]) {
    for (T& field : fields) Read(field);
  }
  void Read(const char*& text) {
    text = reinterpret_cast<const char*>(next_);
    next_ += strlen(text) / 4 * 4 + 4;
  }
  template <typename T>
  void Read(const T*& array) {
    array = static_cast<const T*>(Array());
  }

 private:
  void Copy(void* word) {
    memcpy(word, next_, 4);
    next_ += 4;
  }
  const void* Array();

  const uint8_t* next_;
};

// Reads an operator's parameters, and returns where it put them.
using ParamsReader = const void* (*)(Reader& reader);

// Returns at the end of the stream, or at a frame that is damaged.
void Serve(const char* path, const Kernel& kernel, ParamsReader read_params);

namespace platform {

bool OpenStream(const char* path);
// Waits for at least one byte. Returns how many came, or 0 at the end.
size_t ReadStream(void* buffer, size_t most);

}  // namespace platform
}  // namespace testgen

#endif  // TESTGEN_STREAM_H_
