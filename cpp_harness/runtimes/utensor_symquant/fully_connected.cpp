#include "../utensor/session.h"

TESTGEN_API testgen_status testgen_fully_connected(const testgen_call* call,
                                                   const testgen_fully_connected_params* params) {
  using namespace testgen::utensor;
  Session session(WithTransposedFilter(*call));
  using Op = uTensor::TflmSymQuantOps::FullyConnectedOperator<int8_t>;
  Op op(ActivationOf(*params));
  return session.EvaluateWeighted(op, Op::input, Op::output);
}
