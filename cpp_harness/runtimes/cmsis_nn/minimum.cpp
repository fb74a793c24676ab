#include "extremes.h"

TESTGEN_API testgen_status testgen_minimum(const testgen_call* call,
                                           const testgen_minimum_params*) {
  return testgen::cmsis::Extreme(arm_minimum_s8, *call);
}
