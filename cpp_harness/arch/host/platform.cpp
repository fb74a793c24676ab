// The console of a machine with a C library.
#include "testgen/platform.h"

#include <stdio.h>
#include <stdlib.h>

namespace testgen {
namespace platform {

void Write(const char* text, size_t length) { fwrite(text, 1, length, stdout); }

void Flush() { fflush(stdout); }

bool WantsRecords() {
  static const bool wanted = getenv("TESTGEN_RECORDS") != nullptr;
  return wanted;
}

}  // namespace platform
}  // namespace testgen
