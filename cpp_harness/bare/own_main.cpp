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

}  // namespace platform
}  // namespace testgen
