#include "floats.h"

TESTGEN_API testgen_status testgen_tanh(const testgen_call* call,
                                        const testgen_tanh_params* params) {
  using namespace testgen::cmsis;
  TESTGEN_RETURN_IF_FLOAT(ActivateFloats, *call, ARM_NN_FLT_ACT_TANH)
  return Squash(ARM_TANH, *call, *params);
}
