#include "floats.h"

TESTGEN_API testgen_status testgen_logistic(const testgen_call* call,
                                            const testgen_logistic_params* params) {
  using namespace testgen::cmsis;
  TESTGEN_RETURN_IF_FLOAT(ActivateFloats, *call, ARM_NN_FLT_ACT_SIGMOID)
  return Squash(ARM_SIGMOID, *call, *params);
}
