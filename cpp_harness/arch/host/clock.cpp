// The host has no exact count. It gives nanoseconds, under no unit, so that nothing is held to
// them.
#include <time.h>

#include "testgen/platform.h"

namespace testgen {
namespace platform {

static uint64_t start_of_count;

static uint64_t Nanoseconds() {
#if defined(__unix__) || defined(__APPLE__)
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1000000000 + static_cast<uint64_t>(now.tv_nsec);
#else
  return 0;  // A standalone suite holds this file on every target.
#endif
}

void StartCounting() { start_of_count = Nanoseconds(); }
uint64_t Count() { return Nanoseconds() - start_of_count; }
const char* CountUnit() { return nullptr; }

}  // namespace platform
}  // namespace testgen
