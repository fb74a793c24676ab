// A case as the generated constants describe it, and the line that tests it.
#ifndef TESTGEN_CASE_H_
#define TESTGEN_CASE_H_

#include "testgen/bounds.h"
#include "testgen/operators.h"

// A stored suite initializes only the fields that Case, testgen_call and testgen_tensor had when it
// was written. So this stays in force for the file that includes this one. Append new fields, and
// let zero mean what their absence did.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace testgen {

struct Case {
  testgen_call call;  // `call.output.data` is the expected output, which adapters never see.
  const void* params;
  float tolerance;
  uint64_t operations;  // Timeouts grow with it.
  const Bounds* bounds;
};

using Adapter = testgen_status (*)(const testgen_call* call, const void* params);

template <typename Params, testgen_status (*adapter)(const testgen_call*, const Params*)>
testgen_status CallAdapter(const testgen_call* call, const void* params) {
  return adapter(call, static_cast<const Params*>(params));
}

// Runs the case, and fails or skips the current test as it turns out.
void Expect(Adapter adapter, const Case& test, const char* file, int line);

// If the build has a tolerance of the user's, prints it and the largest error since the last call.
void PrintUsersTolerance();

// Never inlined, so that only a case without bounds pays for the copy on the stack.
template <typename Params>
__attribute__((noinline)) void ExpectWithImpliedBounds(Adapter adapter, const Case& stored,
                                                       const char* file, int line) {
  Bounds bounds = implied::BoundsOf(stored.call, static_cast<const Params*>(stored.params));
  if (stored.tolerance > bounds.relative) bounds.relative = 0;  // It was widened on purpose.
  Case test = stored;
  test.bounds = &bounds;
  Expect(adapter, test, file, line);
}

template <typename Params, testgen_status (*adapter)(const testgen_call*, const Params*)>
__attribute__((noinline)) void ExpectCase(const Case& test, const char* file, int line) {
  const auto expect = test.bounds != nullptr ? Expect : ExpectWithImpliedBounds<Params>;
  expect(CallAdapter<Params, adapter>, test, file, line);
  PrintUsersTolerance();
}

}  // namespace testgen

#define TESTGEN_EXPECT(op, test) \
  testgen::ExpectCase<testgen_##op##_params, testgen_##op>(test, __FILE__, __LINE__)

#endif  // TESTGEN_CASE_H_
