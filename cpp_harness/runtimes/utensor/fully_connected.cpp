#include "session.h"

TESTGEN_API testgen_status testgen_fully_connected(const testgen_call* call,
                                                   const testgen_fully_connected_params*) {
  using namespace testgen::utensor;
  Session session(WithTransposedFilter(*call));
  using Op = uTensor::ReferenceOperators::FullyConnectedOperator<float>;
  Op op;
  return session.EvaluateWeighted(op, Op::input, Op::output);
}
