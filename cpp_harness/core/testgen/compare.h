// Compares a kernel's output with the expected one.
#ifndef TESTGEN_COMPARE_H_
#define TESTGEN_COMPARE_H_

#include "testgen/case.h"
#include "testgen/outcome.h"

namespace testgen {

// What one call must leave in one tensor.
struct Expected {
  const testgen_tensor& tensor;
  const void* data;
  float tolerance;
  const Bounds* bounds;  // Null if there are none.
  const void* halvings;  // In place of those of the bounds.
  const char* name;      // Null if the kernel writes no other.
  int32_t step;
};

bool UserGaveTolerance();

// Before each run of a case, so that its largest error is sent afresh.
void BeginComparing();

// If values break the tolerance or the bounds, says how many, by how much, and where the first are.
// TESTGEN_TOLERANCE, if compare.cpp is compiled with it, is an error that every number may have.
bool FindMismatch(const Expected& right, const void* actual, Text& report);

}  // namespace testgen

#endif  // TESTGEN_COMPARE_H_
