#include "extremes.h"

TESTGEN_API testgen_status testgen_maximum(const testgen_call* call,
                                           const testgen_maximum_params*) {
  return testgen::cmsis::Extreme(arm_maximum_s8, *call);
}
