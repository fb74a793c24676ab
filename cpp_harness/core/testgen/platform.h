// What the harness needs from the machine that it runs on.
#ifndef TESTGEN_PLATFORM_H_
#define TESTGEN_PLATFORM_H_

#include <stddef.h>
#include <stdint.h>

namespace testgen {
namespace platform {

void Write(const char* text, size_t length);
void Flush();

// Whether `testgen run` is listening for checksummed records.
bool WantsRecords();

// Memory for one run of a kernel. Sizes are multiples of 16, and blocks are released last first.
void* Allocate(size_t bytes);  // 16-byte aligned, or null
void Release(void* block, size_t bytes);
size_t Available();

// Between these two, a crash or a hang is the kernel's, and the platform may call Interrupt().
void Watch(uint64_t operations);
void Unwatch();

void StartCounting();
uint64_t Count();
const char* CountUnit();  // Null where nothing is counted.

}  // namespace platform
}  // namespace testgen

#endif  // TESTGEN_PLATFORM_H_
