// The console and memory of a machine with a C library.
#include "testgen/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if defined(__unix__) || defined(__APPLE__)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace testgen {
namespace platform {

void Write(const char* text, size_t length) { fwrite(text, 1, length, stdout); }

void Flush() { fflush(stdout); }

bool WantsRecords() {
  static const bool wanted = getenv("TESTGEN_RECORDS") != nullptr;
  return wanted;
}

size_t Available() { return SIZE_MAX / 2; }

#ifdef MAP_ANONYMOUS

// Each block ends at an unmapped page. A write past its guard then crashes this case, and cannot
// damage the heap under a later one.
static size_t PageBytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

static size_t WholePages(size_t bytes) {
  return (bytes + PageBytes() - 1) / PageBytes() * PageBytes();
}

// Mapping takes longer than a small case, so released blocks of a single page are kept.
static char* spare_pages[16];
static size_t spare_count;

void* Allocate(size_t bytes) {
  const size_t usable = WholePages(bytes);
  if (usable == PageBytes() && spare_count > 0) {
    return static_cast<char*>(memset(spare_pages[--spare_count], 0, usable)) + usable - bytes;
  }
  void* pages =
      mmap(nullptr, usable + 2 * PageBytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  char* start = static_cast<char*>(pages) + PageBytes();
  if (mprotect(start, usable, PROT_READ | PROT_WRITE) == 0) return start + usable - bytes;
  munmap(pages, usable + 2 * PageBytes());
  return nullptr;
}

void Release(void* block, size_t bytes) {
  const size_t usable = WholePages(bytes);
  char* start = static_cast<char*>(block) + bytes - usable;
  if (usable == PageBytes() && spare_count < sizeof(spare_pages) / sizeof(*spare_pages)) {
    spare_pages[spare_count++] = start;
  } else {
    munmap(start - PageBytes(), usable + 2 * PageBytes());
  }
}

#else

// The byte before each block says how far it was moved to align it.
void* Allocate(size_t bytes) {
  uint8_t* raw = static_cast<uint8_t*>(malloc(bytes + 16));
  if (raw == nullptr) return nullptr;
  const uint8_t moved = static_cast<uint8_t>(16 - reinterpret_cast<uintptr_t>(raw) % 16);
  raw[moved - 1] = moved;
  return raw + moved;
}

void Release(void* block, size_t) {
  uint8_t* aligned = static_cast<uint8_t*>(block);
  free(aligned - aligned[-1]);
}

#endif

}  // namespace platform
}  // namespace testgen
