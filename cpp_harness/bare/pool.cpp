#include "pool.h"

#include "testgen/platform.h"

#ifdef TESTGEN_WORKSPACE_BYTES
alignas(16) static char workspace[TESTGEN_WORKSPACE_BYTES / 16 * 16];
static char* bottom = workspace;
static char* top = workspace + sizeof(workspace);
#else
extern "C" char testgen_pool_start[], testgen_pool_end[];  // From the linker script.
static char* bottom = testgen_pool_start;
static char* top = testgen_pool_end;
#endif

namespace testgen {

void* GrowHeap(ptrdiff_t bytes) {
  if (bytes > top - bottom) return nullptr;
  bottom += bytes;
  return bottom - bytes;
}

uintptr_t PoolTop() { return reinterpret_cast<uintptr_t>(top); }

namespace platform {

size_t Available() { return static_cast<size_t>(top - bottom); }

void* Allocate(size_t bytes) { return bytes <= Available() ? top -= bytes : nullptr; }

void Release(void*, size_t bytes) { top += bytes; }

}  // namespace platform
}  // namespace testgen
