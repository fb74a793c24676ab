// Runs one case against one adapter, several times over, and judges it.
#ifndef TESTGEN_CHECK_H_
#define TESTGEN_CHECK_H_

#include "testgen/case.h"
#include "testgen/text.h"

namespace testgen {

// In the order of their names in check.cpp.
enum class Verdict {
  kPassed,
  kUnsupported,
  kNoMemory,
  kWrongValues,
  kStrayWrite,
  kInputChanged,
  kRefused,
  kMisconfigured,
  kCrash,
  kStackOverflow,
  kHang,
};

// `name` labels the records. Unless the case passes, `report` says why.
Verdict Check(const char* name, Adapter adapter, const Case& test, Message& report);

// For a platform that can catch a crash or a hang: ends the running kernel with this verdict.
// Returns only if no kernel was running, or if it overwrote the harness's part of the stack.
void Interrupt(Verdict verdict, const char* cause, uint32_t pc, uint32_t lr);

}  // namespace testgen

#endif  // TESTGEN_CHECK_H_
