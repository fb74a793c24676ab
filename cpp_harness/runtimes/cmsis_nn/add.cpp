#include "floats.h"

namespace {

using namespace testgen::cmsis;

template <typename T, typename Kernel>
testgen_status Add(Kernel kernel, const testgen_call& call, const testgen_add_params& params) {
  return Run([&] {
    return kernel(Data<T>(call.input), Data<T>(call.input2), -call.input.zero_point[0],
                  params.input_multiplier, params.input_shift, -call.input2.zero_point[0],
                  params.input2_multiplier, params.input2_shift, params.left_shift,
                  static_cast<T*>(call.result), call.output.zero_point[0], params.multiplier,
                  params.shift, params.clamp[0], params.clamp[1], Count(call.output));
  });
}

}  // namespace

TESTGEN_API testgen_status testgen_add(const testgen_call* call, const testgen_add_params* params) {
  TESTGEN_RETURN_IF_FLOAT(CombineFloats, *call, *params, false)
  return call->input.dtype == TESTGEN_INT16 ? Add<int16_t>(arm_elementwise_add_s16, *call, *params)
                                            : Add<int8_t>(arm_elementwise_add_s8, *call, *params);
}
