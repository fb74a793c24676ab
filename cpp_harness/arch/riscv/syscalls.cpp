// What picolibc needs, for runtimes that allocate or print. All are weak, so an SDK's own win.
#include <errno.h>
#include <stdio.h>

#include "../../bare/pool.h"
#include "testgen/platform.h"

#define TESTGEN_WEAK __attribute__((weak))

extern "C" TESTGEN_WEAK void* sbrk(ptrdiff_t bytes) {
  if (void* old_end = testgen::GrowHeap(bytes)) return old_end;
  errno = ENOMEM;
  return reinterpret_cast<void*>(-1);
}

#ifdef __PICOLIBC__

static int Put(char letter, FILE*) {
  testgen::platform::Write(&letter, 1);
  return static_cast<unsigned char>(letter);
}

static FILE console;

// The library's own initializer is not C++.
__attribute__((constructor(101))) static void OpenConsole() {
  console.put = Put;
  console.flags = _FDEV_SETUP_WRITE;
}

extern TESTGEN_WEAK FILE* const stdout = &console;
extern TESTGEN_WEAK FILE* const stderr = &console;

#endif
