#include "floats.h"

TESTGEN_API testgen_status testgen_max_pool2d(const testgen_call* call,
                                              const testgen_max_pool2d_params* params) {
  using namespace testgen::cmsis;
  TESTGEN_RETURN_IF_FLOAT(PoolFloats, *call, *params, false)
  return call->input.dtype == TESTGEN_INT16 ? Pool<int16_t>(arm_max_pool_s16, *call, *params, 0)
                                            : Pool<int8_t>(arm_max_pool_s8, *call, *params, 0);
}
