#include "cortex_m.h"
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
  if (request.text == nullptr || cortex_m::Semihost(kGetCommandLine, &request) != 0) return nullptr;
  for (char* next = request.text; *next != '\0'; ++next) {
    if (*next == '-') return next;
  }
  return nullptr;
}

}  // namespace

bool platform::WantsRecords() { return testgen_image_id[0] != '\0'; }

}  // namespace testgen

int main() {
  using namespace testgen;
#ifdef TESTGEN_OWN_STARTUP
  using namespace cortex_m;
  TESTGEN_SETUP
#endif
  cortex_m::StartConsole();
  cortex_m::StartCatchingFaults();
  // Twice, because a serial line often garbles its first bytes.
  Record("image") << testgen_image_id;
  Record("image") << testgen_image_id;
  UseTable(testgen_image_tests);
  char name[] = "testgen";
  char* arguments[] = {name, Flag(), nullptr};
  cortex_m::Exit(RunTests(arguments[1] != nullptr ? 2 : 1, arguments));
}
