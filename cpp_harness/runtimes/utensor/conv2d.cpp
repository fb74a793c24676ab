#include "session.h"

namespace {

template <typename T>
testgen_status Convolve(const testgen_call& call, const testgen_conv2d_params& params) {
  using namespace testgen::utensor;
  Session session(call, 64);
  uTensor::ReferenceOperators::Conv2dOperator<T> op(
      {static_cast<uint16_t>(params.stride[0]), static_cast<uint16_t>(params.stride[1])},
      PaddingOf(params));
  return EvaluateConv(call, session, op);
}

}  // namespace

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  return call->input.dtype == TESTGEN_FLOAT32 ? Convolve<float>(*call, *params)
                                              : Convolve<int8_t>(*call, *params);
}
