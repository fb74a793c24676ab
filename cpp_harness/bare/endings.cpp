// The C library's ways to end a program end only the kernel. All are weak, so an SDK's own win.
#include "image.h"
#include "testgen/call.h"

#define TESTGEN_ENDING extern "C" __attribute__((weak)) void

[[noreturn]] static void EndKernel(const char* cause, void* caller) {
  testgen::Interrupt(testgen::Verdict::kCrash, cause, 0, reinterpret_cast<uintptr_t>(caller));
  testgen::image::Exit(2);
}

// The library's own abort() would bring in signals, and with them the heap.
TESTGEN_ENDING abort() { EndKernel("abort() was called", __builtin_return_address(0)); }
TESTGEN_ENDING _exit(int) { EndKernel("exit() was called", nullptr); }
TESTGEN_ENDING __cxa_pure_virtual() { EndKernel("A pure virtual call", nullptr); }
