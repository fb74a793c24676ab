#include "session.h"

TESTGEN_API testgen_status testgen_mul(const testgen_call* call, const testgen_mul_params*) {
  using namespace testgen::utensor;
  Session session(*call);
  uTensor::ReferenceOperators::MulOperator<float> op;
  return session.EvaluatePair(op);
}
