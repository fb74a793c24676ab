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

struct NamedTensor {
  const char* name;
  bool is_constant;  // If not, its data goes on with that of each later step of a series.
  // As one call sees it. If the kernel writes it, the data is what it must then hold.
  testgen_tensor tensor;
};

struct Ports {
  const NamedTensor* tensors;  // The outputs, then the states, then the inputs.
  int32_t output_count, state_count, input_count;
  int32_t steps;  // 0 unless the case is a series of calls.
};

struct Case {
  testgen_call call;  // `call.output.data` is the expected output, which adapters never see.
  const void* params;
  float tolerance;
  uint64_t operations;  // Timeouts grow with it.
  const Bounds* bounds;
  const Ports* ports;  // Null if the named fields of `call` hold every tensor.
};

using Adapter = testgen_status (*)(const testgen_call* call, const void* params);

template <typename Params, testgen_status (*adapter)(const testgen_call*, const Params*)>
testgen_status CallAdapter(const testgen_call* call, const void* params) {
  return adapter(call, static_cast<const Params*>(params));
}

struct Kernel {
  Adapter adapter;
  // If its params have a multiplier and a shift for each channel, where they point to those lists.
  uint16_t params_bytes, multiplier_offset, shift_offset;
};

constexpr Kernel KernelWith(Adapter adapter, const void*) { return {adapter, 0, 0, 0}; }

template <typename Params, typename = decltype(Params::multiplier[0] + Params::shift[0])>
constexpr Kernel KernelWith(Adapter adapter, const Params*) {
  return {adapter, sizeof(Params), offsetof(Params, multiplier), offsetof(Params, shift)};
}

template <typename Params, testgen_status (*adapter)(const testgen_call*, const Params*)>
const Kernel& KernelOf() {
  static constexpr Kernel kernel =
      KernelWith(CallAdapter<Params, adapter>, static_cast<const Params*>(nullptr));
  return kernel;
}

// Runs the case, and fails or skips the current test as it turns out.
void Expect(const Kernel& kernel, const Case& test, const char* file, int line);

// If the build has a tolerance of the user's, prints it and the largest error since the last call.
void PrintUsersTolerance();

// Never inlined, so that only a case without bounds pays for the copy on the stack.
template <typename Params>
__attribute__((noinline)) void ExpectWithImpliedBounds(const Kernel& kernel, const Case& stored,
                                                       const char* file, int line) {
  Bounds bounds = implied::BoundsOf(stored.call, static_cast<const Params*>(stored.params));
  if (stored.tolerance > bounds.relative) bounds.relative = 0;  // It was widened on purpose.
  Case test = stored;
  test.bounds = &bounds;
  Expect(kernel, test, file, line);
}

template <typename Params, testgen_status (*adapter)(const testgen_call*, const Params*)>
__attribute__((noinline)) void ExpectCase(const Case& test, const char* file, int line) {
  const auto expect = test.bounds != nullptr ? Expect : ExpectWithImpliedBounds<Params>;
  expect(KernelOf<Params, adapter>(), test, file, line);
  PrintUsersTolerance();
}

}  // namespace testgen

#define TESTGEN_KERNEL(op) testgen::KernelOf<testgen_##op##_params, testgen_##op>()

#define TESTGEN_EXPECT(op, test) \
  testgen::ExpectCase<testgen_##op##_params, testgen_##op>(test, __FILE__, __LINE__)

#endif  // TESTGEN_CASE_H_
