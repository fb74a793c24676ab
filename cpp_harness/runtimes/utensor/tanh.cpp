#include "session.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Tanh(const testgen_call& call) {
  Session session(call);
  using Op = uTensor::ReferenceOperators::TanhOperator<T, T>;
  Op op;
  return session.Evaluate(op, Op::act_in, Op::act_out);
}

}  // namespace

TESTGEN_API testgen_status testgen_tanh(const testgen_call* call, const testgen_tanh_params*) {
  return call->input.dtype == TESTGEN_FLOAT32 ? Tanh<float>(*call) : Tanh<int8_t>(*call);
}
