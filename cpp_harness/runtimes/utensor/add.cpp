#include "session.h"

TESTGEN_API testgen_status testgen_add(const testgen_call* call, const testgen_add_params*) {
  using namespace testgen::utensor;
  Session session(*call);
  uTensor::ReferenceOperators::AddOperator<float> op;
  return session.EvaluatePair(op);
}
