#include "floats.h"

TESTGEN_API testgen_status testgen_hard_swish(const testgen_call* call,
                                              const testgen_hard_swish_params* params) {
  using namespace testgen::cmsis;
  static_cast<void>(params);
  TESTGEN_RETURN_IF_FLOAT(ActivateFloats, *call, ARM_NN_FLT_ACT_HARDSWISH)
  return TESTGEN_RELEASE_LACKS("such kernel for integers");
}
