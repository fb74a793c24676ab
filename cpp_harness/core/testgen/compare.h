// Compares a kernel's output with the expected one.
#ifndef TESTGEN_COMPARE_H_
#define TESTGEN_COMPARE_H_

#include "testgen/case.h"
#include "testgen/text.h"

namespace testgen {

// If values differ by more than the tolerance, says how many, by how much, and where the first are.
bool FindMismatch(const Case& test, const void* actual, Text& report);

}  // namespace testgen

#endif  // TESTGEN_COMPARE_H_
