// A case as the generated constants describe it, and the line that tests it.
#ifndef TESTGEN_CASE_H_
#define TESTGEN_CASE_H_

#include "testgen/operators.h"

namespace testgen {

struct Case {
  testgen_call call;  // `call.output.data` is the expected output, which adapters never see.
  const void* params;
  float tolerance;
  uint64_t operations;  // Timeouts grow with it.
};

using Adapter = testgen_status (*)(const testgen_call* call, const void* params);

template <typename Params, testgen_status (*adapter)(const testgen_call*, const Params*)>
testgen_status CallAdapter(const testgen_call* call, const void* params) {
  return adapter(call, static_cast<const Params*>(params));
}

// Runs the case, and fails or skips the current test as it turns out.
void Expect(Adapter adapter, const Case& test, const char* file, int line);

}  // namespace testgen

#define TESTGEN_EXPECT(op, test)                                                             \
  testgen::Expect(testgen::CallAdapter<testgen_##op##_params, testgen_##op>, test, __FILE__, \
                  __LINE__)

#endif  // TESTGEN_CASE_H_
