// Gives a sanitizer's report its verdict, just before the sanitizer ends the program.
#include <string.h>

#include "memory.h"
#include "testgen/call.h"

extern "C" {

#ifdef __ELF__
#define TESTGEN_IF_LINKED __attribute__((weak))
#else
#define TESTGEN_IF_LINKED
#endif

TESTGEN_IF_LINKED void __ubsan_get_current_report_data(const char** kind, const char** message,
                                                       const char** file, unsigned* line,
                                                       unsigned* column, char** address);

void __ubsan_on_report() {
  const char *kind, *message, *file;
  unsigned line, column;
  char* address;
  __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
  testgen::Message what;
  what << kind << ", at " << file << ':' << line;
  const bool unaligned = strcmp(kind, "misaligned-pointer-use") == 0;
  testgen::AnnounceUndefined(what.c_str(), unaligned ? address : nullptr);
}

#ifdef TESTGEN_SANITIZE

void* __asan_get_report_pc();
void* __asan_get_report_address();
int __asan_get_report_access_type();
size_t __asan_get_report_access_size();

void __asan_on_error() {
  using namespace testgen;
  const uintptr_t address = reinterpret_cast<uintptr_t>(__asan_get_report_address());
  if (!host::IsAmongBuffers(address)) return;
  // Its pc is the one after the call that reported.
  const uint32_t pc = host::LinkedAddress(reinterpret_cast<uintptr_t>(__asan_get_report_pc()) - 1);
  AnnounceStray({address, __asan_get_report_access_type() != 0, pc, 0},
                __asan_get_report_access_size());
}

#endif

}  // extern "C"
