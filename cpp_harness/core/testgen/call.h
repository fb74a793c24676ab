// Calls a kernel once, serves its requests, and gets control back whatever it does.
#ifndef TESTGEN_CALL_H_
#define TESTGEN_CALL_H_

#include "testgen/layout.h"

namespace testgen {

struct Watching {
  uint64_t operations;
  Placer* placer;       // For scratch.
  size_t most_scratch;  // A request for more fails the case.
  bool is_first;        // Of the case's runs. Its cost is the one that counts.
  bool measures_stack;
};

// Of the current run, or else the last. They are static, and a small chip has little stack.
Buffers& TheBuffers();
Outcome& TheOutcome();

// Sets the outcome, without looking at what the kernel left in the buffers.
void CallWatched(Adapter adapter, const Arguments& arguments, const Watching& watching);

// Of the last call.
uint64_t LastCost();
size_t LastPeakStack();  // 0 if it was not measured.

// For the adapter of a whole model, which calls kernels itself.
bool IsFirstRun();
void SetCost(uint64_t cost);
// For the rest of this call, `lend` serves every request for memory. Null skips the case.
void ServeMemoryFrom(void* (*lend)(size_t bytes));

// The rest is for platforms, and for that adapter.

// Ends the running kernel with this verdict. Returns only if no kernel was running, or if it
// overwrote the harness's part of the stack.
void Interrupt(Verdict verdict, const char* cause, uint32_t pc, uint32_t lr);

// A load or store that faulted in or near the memory for buffers.
struct Access {
  uintptr_t address;
  bool is_write;
  uint32_t pc, lr;
};

// Each is as Interrupt(), but also returns if there is nothing to say about the access.
void InterruptStray(const Access& access);
void InterruptUnaligned(const Access& access, const char* cause);

// For a sanitizer's report, after which the program ends.
void AnnounceStray(const Access& access, size_t bytes);
void AnnounceUndefined(const char* what, const void* unaligned_address);

}  // namespace testgen

#endif  // TESTGEN_CALL_H_
