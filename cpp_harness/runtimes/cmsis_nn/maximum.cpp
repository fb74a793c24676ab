#include "extremes.h"

TESTGEN_API testgen_status testgen_maximum(const testgen_call* call,
                                           const testgen_maximum_params*) {
  using namespace testgen::cmsis;
  TESTGEN_RETURN_IF_FLOAT(ExtremeOfFloats, *call, true)
#ifdef TESTGEN_LACKS_EXTREMES
  return TESTGEN_RELEASE_LACKS("arm_maximum_s8");
#else
  return Extreme<int8_t>(arm_maximum_s8, *call);
#endif
}
