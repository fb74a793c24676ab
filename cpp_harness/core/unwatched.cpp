// For platforms with no counter, and where something outside deals with crashes and hangs.
#include "testgen/platform.h"

namespace testgen {
namespace platform {

void Watch(uint64_t) {}
void Unwatch() {}
void StartCounting() {}
uint64_t Count() { return 0; }
const char* CountUnit() { return nullptr; }

}  // namespace platform
}  // namespace testgen
