// Compares a kernel's output with the expected one.
#ifndef TESTGEN_COMPARE_H_
#define TESTGEN_COMPARE_H_

#include "testgen/kernel.h"
#include "testgen/text.h"

namespace testgen {

// If values differ by more than the tolerance, says how many, by how much, and where the first are.
bool FindMismatch(const testgen_tensor& expected, const void* actual, float tolerance,
                  Text& report);

}  // namespace testgen

#endif  // TESTGEN_COMPARE_H_
