#include "session.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Relu(const testgen_call& call) {
  Session session(call);
  using Op = uTensor::ReferenceOperators::ReLUOperator<T>;
  Op op;
  return session.Evaluate(op, Op::in, Op::out);
}

}  // namespace

TESTGEN_API testgen_status testgen_relu(const testgen_call* call, const testgen_relu_params*) {
  return call->input.dtype == TESTGEN_FLOAT32 ? Relu<float>(*call) : Relu<int8_t>(*call);
}
