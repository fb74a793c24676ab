// Runs one case against one adapter, several times over, and judges it.
#ifndef TESTGEN_CHECK_H_
#define TESTGEN_CHECK_H_

#include "testgen/call.h"

namespace testgen {

// `name` labels the records. Unless the case passes, `report` says why. `reports_usage` asks for
// the figures of its scratch and stack too.
Verdict Check(const char* name, const Kernel& kernel, const Case& test, Report& report,
              bool reports_usage = true);

}  // namespace testgen

#endif  // TESTGEN_CHECK_H_
