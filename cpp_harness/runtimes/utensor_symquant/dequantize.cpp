#include "../utensor/session.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Dequantize(const testgen_call& call) {
  Session session(call);
  using Op = uTensor::TflmSymQuantOps::DequantizeOperator<float, T>;
  Op op;
  return session.Evaluate(op, Op::a, Op::b);
}

}  // namespace

TESTGEN_API testgen_status testgen_dequantize(const testgen_call* call,
                                              const testgen_dequantize_params*) {
  if (call->input.dtype == TESTGEN_INT16) return Dequantize<int16_t>(*call);
  return call->input.dtype == TESTGEN_INT8 ? Dequantize<int8_t>(*call) : Dequantize<uint8_t>(*call);
}
