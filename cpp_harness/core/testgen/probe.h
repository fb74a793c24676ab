// Watches a kernel that was compiled with hooks: the compiler's, for the edges that it takes and
// the values that it compares, or those of `testgen mutate`. See docs/formats.md.
#ifndef TESTGEN_PROBE_H_
#define TESTGEN_PROBE_H_

#include "testgen/case.h"

namespace testgen {

// It may stand before a case in a frame's payload.
struct ProbeRequest {
  uint32_t zero;    // No case starts with 0.
  uint32_t traces;  // Whether to report what the kernel did.
  uint32_t mutant;  // 0 for the kernel as it was written.
  uint32_t fuel;    // How many thousand switches the kernel may pass before it has hung.
};

// Returns the kernel to call in place of this one.
Kernel BeginProbe(const ProbeRequest& request, const Kernel& kernel);
void EndProbe();

}  // namespace testgen

#endif  // TESTGEN_PROBE_H_
