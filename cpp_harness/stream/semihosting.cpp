// Cases come by semihosting. An emulator opens the named pipe; on a board, testgen answers itself.
#include "../bare/image.h"

#include "testgen/stream.h"

namespace testgen {
namespace platform {

static uint32_t handle;

bool OpenStream(const char* path) {
  const uint32_t kOpen = 0x01, kReadBinary = 1;
  const uintptr_t request[] = {reinterpret_cast<uintptr_t>(path), kReadBinary, strlen(path)};
  return (handle = image::Semihost(kOpen, request)) != ~0u;
}

size_t ReadStream(void* buffer, size_t most) {
  const uint32_t kRead = 0x06;
  const uintptr_t request[] = {handle, reinterpret_cast<uintptr_t>(buffer), most};
  const uint32_t left = image::Semihost(kRead, request);
  return left <= most ? most - left : 0;
}

}  // namespace platform
}  // namespace testgen
