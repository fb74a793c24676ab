#include "floats.h"

namespace {

using namespace testgen::cmsis;

template <typename Api>
testgen_status InFloats(const testgen_call& call) {
  typedef typename Api::T T;
  return Run([&] {
    Api::Reshape(Data<T>(call.input), static_cast<T*>(call.result),
                 static_cast<uint32_t>(Count(call.input)));
    return ARM_CMSIS_NN_SUCCESS;
  });
}

}  // namespace

TESTGEN_API testgen_status testgen_reshape(const testgen_call* call,
                                           const testgen_reshape_params*) {
  TESTGEN_RETURN_IF_FLOAT(InFloats, *call)
  return Run([&]() -> arm_cmsis_nn_status {
    arm_reshape_s8(Data<int8_t>(call->input), static_cast<int8_t*>(call->result),
                   Count(call->input));
    return ARM_CMSIS_NN_SUCCESS;
  });
}
