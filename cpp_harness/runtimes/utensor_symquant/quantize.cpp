#include "../utensor/session.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Quantize(const testgen_call& call) {
  Session session(call);
  using Op = uTensor::TflmSymQuantOps::QuantizeOperator<T, float>;
  Op op;
  return session.Evaluate(op, Op::input, Op::output);
}

}  // namespace

TESTGEN_API testgen_status testgen_quantize(const testgen_call* call,
                                            const testgen_quantize_params*) {
  if (call->output.dtype == TESTGEN_INT16) return Quantize<int16_t>(*call);
  return call->output.dtype == TESTGEN_INT8 ? Quantize<int8_t>(*call) : Quantize<uint8_t>(*call);
}
