#include "floats.h"

namespace {

using namespace testgen::cmsis;

template <typename T, typename Kernel>
testgen_status Mul(Kernel kernel, const testgen_call& call, const testgen_mul_params& params) {
  return Run([&] {
    return kernel(Data<T>(call.input), Data<T>(call.input2), -call.input.zero_point[0],
                  -call.input2.zero_point[0], static_cast<T*>(call.result),
                  call.output.zero_point[0], params.multiplier, params.shift, params.clamp[0],
                  params.clamp[1], Count(call.output));
  });
}

}  // namespace

TESTGEN_API testgen_status testgen_mul(const testgen_call* call, const testgen_mul_params* params) {
  TESTGEN_RETURN_IF_FLOAT(CombineFloats, *call, *params, true)
  return call->input.dtype == TESTGEN_INT16 ? Mul<int16_t>(arm_elementwise_mul_s16, *call, *params)
                                            : Mul<int8_t>(arm_elementwise_mul_s8, *call, *params);
}
