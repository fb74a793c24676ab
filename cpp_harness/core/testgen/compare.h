// Compares a kernel's output with the expected one.
#ifndef TESTGEN_COMPARE_H_
#define TESTGEN_COMPARE_H_

#include "testgen/case.h"
#include "testgen/text.h"

namespace testgen {

// If values break the tolerance or the bounds, says how many, by how much, and where the first are.
// TESTGEN_TOLERANCE, if compare.cpp is compiled with it, is an error that every value may have.
bool FindMismatch(const Case& test, const void* actual, Text& report);

}  // namespace testgen

#endif  // TESTGEN_COMPARE_H_
