// What newlib needs, for runtimes that allocate or print. All are weak, so an SDK's own win.
#include <errno.h>

#include "../../bare/pool.h"
#include "testgen/platform.h"

#define TESTGEN_SYSCALL extern "C" __attribute__((weak))

TESTGEN_SYSCALL void* _sbrk(ptrdiff_t bytes) {
  if (void* old_end = testgen::GrowHeap(bytes)) return old_end;
  errno = ENOMEM;
  return reinterpret_cast<void*>(-1);
}

TESTGEN_SYSCALL int _write(int, const char* text, int length) {
  testgen::platform::Write(text, static_cast<size_t>(length));
  return length;
}

TESTGEN_SYSCALL int _isatty(int) { return 1; }

// There are no files, processes or time of day.
#define TESTGEN_NO_SUCH(call) \
  TESTGEN_SYSCALL int call() { return -1; }
TESTGEN_NO_SUCH(_close)
TESTGEN_NO_SUCH(_fstat)
TESTGEN_NO_SUCH(_getpid)
TESTGEN_NO_SUCH(_gettimeofday)
TESTGEN_NO_SUCH(_kill)
TESTGEN_NO_SUCH(_lseek)
TESTGEN_NO_SUCH(_open)
TESTGEN_NO_SUCH(_read)
TESTGEN_NO_SUCH(_stat)
TESTGEN_NO_SUCH(_unlink)
TESTGEN_NO_SUCH(mkdir)

// GoogleTest stops if it cannot name its working folder.
TESTGEN_SYSCALL char* getcwd(char* folder, size_t) {
  folder[0] = '/';
  folder[1] = '\0';
  return folder;
}
