// Output by semihosting, or by a UART that the target file describes.
#include "image.h"
#include "testgen/platform.h"

namespace testgen {
namespace image {

#ifdef TESTGEN_UART_DATA
const bool kHasSemihosting = TESTGEN_EMULATED;
#else
const bool kHasSemihosting = true;
#endif

void StartConsole() {
#ifdef TESTGEN_UART_DATA
  TESTGEN_UART_SETUP
#endif
}

void Exit(int status) {
  platform::Flush();
  // The extended call is the one that keeps the status.
  const uint32_t kExitExtended = 0x20, kApplicationExit = 0x20026;
  const uint32_t request[] = {kApplicationExit, static_cast<uint32_t>(status)};
  if (kHasSemihosting) Semihost(kExitExtended, request);
  for (;;) __asm volatile("");
}

}  // namespace image

namespace platform {

#ifdef TESTGEN_UART_DATA

void Write(const char* text, size_t length) {
  using namespace image;
  for (size_t i = 0; i < length; ++i) {
    Register<TESTGEN_UART_TYPE>(TESTGEN_UART_DATA) = static_cast<uint8_t>(text[i]);
    TESTGEN_UART_AFTER_BYTE
  }
}

void Flush() {}

#else

// Each call stops the core for the debugger, so text goes out in batches.
static char pending[TESTGEN_RAM_SIZE > 32768 ? 128 : 64];
static size_t pending_length;

void Flush() {
  const uint32_t kWriteString = 0x04;
  if (pending_length == 0) return;
  pending[pending_length] = '\0';
  pending_length = 0;
  // Under --debug a board's GDB server may not serve the call, which would stop short of the
  // kernel.
  if (TESTGEN_EMULATED || testgen_image_timeout != 0) image::Semihost(kWriteString, pending);
}

void Write(const char* text, size_t length) {
  for (size_t i = 0; i < length; ++i) {
    pending[pending_length++] = text[i];
    if (pending_length == sizeof(pending) - 1) Flush();
  }
}

#endif

}  // namespace platform
}  // namespace testgen
