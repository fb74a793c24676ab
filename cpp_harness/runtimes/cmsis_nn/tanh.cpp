#include "calls.h"

TESTGEN_API testgen_status testgen_tanh(const testgen_call* call,
                                        const testgen_tanh_params* params) {
  using namespace testgen::cmsis;
  return Squash(ARM_TANH, *call, *params);
}
