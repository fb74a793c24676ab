#include "calls.h"

TESTGEN_API testgen_status testgen_logistic(const testgen_call* call,
                                            const testgen_logistic_params* params) {
  using namespace testgen::cmsis;
  return Squash(ARM_SIGMOID, *call, *params);
}
