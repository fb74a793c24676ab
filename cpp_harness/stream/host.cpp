// Cases come through a named pipe, which leaves the standard input to the kernel.
#include <fcntl.h>
#include <unistd.h>

#include "testgen/stream.h"

namespace testgen {
namespace platform {

static int descriptor;

bool OpenStream(const char* path) { return (descriptor = open(path, O_RDONLY)) >= 0; }

size_t ReadStream(void* buffer, size_t most) {
  const ssize_t came = read(descriptor, buffer, most);
  return came > 0 ? static_cast<size_t>(came) : 0;
}

}  // namespace platform
}  // namespace testgen
