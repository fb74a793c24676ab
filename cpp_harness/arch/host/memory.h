// What the host's fault handlers need to know of its memory.
#ifndef TESTGEN_HOST_MEMORY_H_
#define TESTGEN_HOST_MEMORY_H_

#include <stdint.h>

namespace testgen {
namespace host {

// Whether it is in a buffer's pages or the fences round them.
bool IsAmongBuffers(uintptr_t address);

// As the executable's debug information has it, or 0 for code from elsewhere.
uint32_t LinkedAddress(uintptr_t code);

}  // namespace host
}  // namespace testgen

#endif  // TESTGEN_HOST_MEMORY_H_
