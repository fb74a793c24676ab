#include "session.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Logistic(const testgen_call& call) {
  Session session(call);
  using Op = uTensor::ReferenceOperators::LogisticOperator<T>;
  Op op;
  return session.Evaluate(op, Op::in, Op::out);
}

}  // namespace

TESTGEN_API testgen_status testgen_logistic(const testgen_call* call,
                                            const testgen_logistic_params*) {
  return call->input.dtype == TESTGEN_FLOAT32 ? Logistic<float>(*call) : Logistic<int8_t>(*call);
}
