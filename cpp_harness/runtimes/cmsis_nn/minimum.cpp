#include "extremes.h"

TESTGEN_API testgen_status testgen_minimum(const testgen_call* call,
                                           const testgen_minimum_params*) {
  using namespace testgen::cmsis;
  TESTGEN_RETURN_IF_FLOAT(ExtremeOfFloats, *call, false)
#ifdef TESTGEN_LACKS_EXTREMES
  return TESTGEN_RELEASE_LACKS("arm_minimum_s8");
#else
  return Extreme<int8_t>(arm_minimum_s8, *call);
#endif
}
