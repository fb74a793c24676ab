#include "session.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Convolve(const testgen_call& call, const testgen_conv2d_params& params) {
  Session session(call);
  using Op = uTensor::ReferenceOperators::Conv2dOperator<T>;
  Op op({Narrow(params.stride[0]), Narrow(params.stride[1])}, PaddingOf(params));
  return session.EvaluateWeighted(op, Op::in, Op::out);
}

}  // namespace

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  return call->input.dtype == TESTGEN_FLOAT32 ? Convolve<float>(*call, *params)
                                              : Convolve<int8_t>(*call, *params);
}
