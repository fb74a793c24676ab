#include "floats.h"

TESTGEN_API testgen_status testgen_leaky_relu(const testgen_call* call,
                                              const testgen_leaky_relu_params* params) {
  using namespace testgen::cmsis;
  static_cast<void>(params);
  TESTGEN_RETURN_IF_FLOAT(ActivateFloats, *call, ARM_NN_FLT_ACT_LEAKY_RELU, params->alpha)
  return TESTGEN_RELEASE_LACKS("such kernel for integers");
}
