// From reset to main().
#include <string.h>

#include "../../bare/image.h"

extern "C" {

typedef void (*Constructor)();
extern char _sidata[], _sdata[], _edata[], _sbss[], _ebss[];
extern const Constructor __init_array_start[], __init_array_end[];
int testgen_main() __asm__("main");

// The start files that define this are not linked.
void* __dso_handle;

__attribute__((used)) void testgen_reset() {
  using namespace testgen::image;
  TESTGEN_SETUP
  memcpy(_sdata, _sidata, static_cast<size_t>(_edata - _sdata));
  memset(_sbss, 0, static_cast<size_t>(_ebss - _sbss));
  for (const Constructor* each = __init_array_start; each != __init_array_end; ++each) (*each)();
  Exit(testgen_main());
}

}  // extern "C"

// The two bits of mstatus switch on floats and vectors, and a core without them ignores them.
// The C library keeps errno behind tp.
__asm(
    ".pushsection .entry, \"ax\", @progbits\n .globl _start\n"
    "_start:\n la sp, _estack\n la tp, testgen_thread_data\n"
    "li t0, (1 << 13) | (1 << 9)\n csrs mstatus, t0\n tail testgen_reset\n .popsection");
