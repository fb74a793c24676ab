// The entry of an image, on any architecture.
#include "image.h"
#include "testgen/platform.h"
#include "testgen/text.h"

namespace testgen {
namespace {

// Under QEMU, ctest passes one flag after the program's name.
char* Flag() {
  if (!TESTGEN_EMULATED || platform::WantsRecords()) return nullptr;
  const uint32_t kGetCommandLine = 0x15;
  const size_t kRoom = 288;
  struct {
    char* text;
    size_t room;
  } request = {static_cast<char*>(platform::Allocate(kRoom)), kRoom};
  if (request.text == nullptr || image::Semihost(kGetCommandLine, &request) != 0) return nullptr;
  for (char* next = request.text; *next != '\0'; ++next) {
    if (*next == '-') return next;
  }
  return nullptr;
}

}  // namespace

namespace platform {

bool WantsRecords() { return testgen_image_id[0] != '\0'; }

void BeginCase() {}
void EndCase() {}
bool IsSanitized() { return false; }

size_t StackBelow(uintptr_t address) {
#ifdef TESTGEN_OWN_LINKER_SCRIPT
  const uintptr_t limit = address;
#else
  // The painter has a frame of its own, and an interrupt may come while it paints.
  const uintptr_t limit = reinterpret_cast<uintptr_t>(testgen_stack_limit) + 160;
#endif
  return address > limit ? address - limit : 0;
}

}  // namespace platform
}  // namespace testgen

int main() {
  using namespace testgen;
#ifdef TESTGEN_OWN_STARTUP
  using namespace image;
  TESTGEN_SETUP
#endif
  image::StartConsole();
  image::StartCatchingFaults();
  // Twice, because a serial line often garbles its first bytes.
  Record("image") << testgen_image_id;
  Record("image") << testgen_image_id;
  UseTable(testgen_image_tests);
  char name[] = "testgen";
  char* arguments[] = {name, Flag(), nullptr};
  image::Exit(RunTests(arguments[1] != nullptr ? 2 : 1, arguments));
}
