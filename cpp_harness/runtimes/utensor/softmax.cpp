#include "session.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Softmax(const testgen_call& call, const testgen_softmax_params& params) {
  Session session(call);
  using Op = uTensor::ReferenceOperators::SoftmaxOperator<T>;
  Op op(static_cast<T>(params.beta));
  return session.Evaluate(op, Op::in, Op::out);
}

}  // namespace

TESTGEN_API testgen_status testgen_softmax(const testgen_call* call,
                                           const testgen_softmax_params* params) {
  return call->input.dtype == TESTGEN_FLOAT32 ? Softmax<float>(*call, *params)
                                              : Softmax<int8_t>(*call, *params);
}
