// A whole model for a runtime that has no interpreter. The call's `model` points to its layers.
#ifndef TESTGEN_CHAIN_H_
#define TESTGEN_CHAIN_H_

#include "testgen/case.h"

namespace testgen {

struct ChainedLayer {
  const Kernel& (*kernel)();
  const Case* test;  // Only its constants have data.
  // For each of its tensors in the order of Ports, its place in the model's params, or else -1.
  const int32_t* places;
};

}  // namespace testgen

#define TESTGEN_CHAINED(op, layer) \
  {testgen::KernelOf<testgen_##op##_params, testgen_##op>, &layer::test, layer::places}

#endif  // TESTGEN_CHAIN_H_
