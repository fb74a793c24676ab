// For platforms with no counter.
#include "testgen/platform.h"

namespace testgen {
namespace platform {

void StartCounting() {}
uint64_t Count() { return 0; }
const char* CountUnit() { return nullptr; }

}  // namespace platform
}  // namespace testgen
