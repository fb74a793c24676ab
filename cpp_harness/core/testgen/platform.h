// What the harness needs from the machine that it runs on.
#ifndef TESTGEN_PLATFORM_H_
#define TESTGEN_PLATFORM_H_

#include <stddef.h>
#include <stdint.h>

namespace testgen {
namespace platform {

// How far past the end of a buffer a kernel may read. The user's figure replaces the runtime's.
#if defined(TESTGEN_READ_SLACK)
const size_t kReadSlack = TESTGEN_READ_SLACK;
#elif defined(TESTGEN_HELIUM_READ_SLACK) && defined(__ARM_FEATURE_MVE)
const size_t kReadSlack = TESTGEN_HELIUM_READ_SLACK;
#else
const size_t kReadSlack = 0;
#endif

// What a kernel is promised of its tensors' addresses, beyond the size of an element.
#ifdef TESTGEN_ALIGNMENT
const size_t kAlignment = TESTGEN_ALIGNMENT;
#else
const size_t kAlignment = 1;
#endif

// Cortex-M0 and its like have little RAM, and no MPU that the harness uses.
#if defined(__thumb__) && !defined(__thumb2__)
const bool kIsTiny = true;
#else
const bool kIsTiny = false;
#endif

void Write(const char* text, size_t length);
void Flush();

// Whether `testgen run` is listening for checksummed records.
bool WantsRecords();

// Memory for one run of a kernel. Sizes are multiples of 16, and blocks are released last first.
void* Allocate(size_t bytes);  // 16-byte aligned, or null
void Release(void* block, size_t bytes);
size_t Available();

// A fence is memory that faults when it is touched. It comes in whole granules, or, if this is 0,
// not at all.
size_t FenceGranule();
inline bool HasFences() { return !kIsTiny && FenceGranule() != 0; }
// Whole granules between two fences, each of a granule or more and of about `fence_bytes`. Or null.
void* AllocateFenced(size_t bytes, size_t fence_bytes);
void MakeReadOnly(void* fenced, size_t bytes);  // Where the platform can.
void ReleaseFenced();                           // All of it.

// Between these two, the platform has its fault handlers in place.
void BeginCase();
void EndCase();

// Between these two, a crash or a hang is the kernel's, and the platform may call Interrupt().
// `must_survive` asks for that even of a platform that would rather start afresh after a crash.
void Watch(uint64_t operations, bool must_survive);
void Unwatch();

// How much stack below this address may be painted, to see how deep a kernel goes. 0 if unknown.
size_t StackBelow(uintptr_t address);

// Whether a sanitizer is linked, whose reports end the program.
bool IsSanitized();

void StartCounting();
uint64_t Count();
const char* CountUnit();  // Null where nothing is counted.

}  // namespace platform
}  // namespace testgen

#endif  // TESTGEN_PLATFORM_H_
