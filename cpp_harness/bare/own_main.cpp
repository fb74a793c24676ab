#include "testgen/own_main.h"

#include "testgen/platform.h"
#include "testgen/registry.h"

static void (*write_text)(const char*, size_t);

int testgen_run_all(void (*write)(const char* text, size_t length)) {
  write_text = write;
  return testgen::RunTests(0, nullptr);
}

namespace testgen {
namespace platform {

void Write(const char* text, size_t length) { write_text(text, length); }
void Flush() {}
bool WantsRecords() { return false; }

// The firmware's faults, MPU and stack are its own.
void BeginCase() {}
void EndCase() {}
void Watch(uint64_t, bool) {}
void Unwatch() {}
size_t FenceGranule() { return 0; }
void* AllocateFenced(size_t, size_t) { return nullptr; }
void MakeReadOnly(void*, size_t) {}
void ReleaseFenced() {}
size_t StackBelow(uintptr_t) { return 0; }
bool IsSanitized() { return false; }

}  // namespace platform
}  // namespace testgen
