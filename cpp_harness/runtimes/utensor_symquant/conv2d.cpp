#include "../utensor/session.h"

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  using namespace testgen::utensor;
  Session session(*call, BytesForScales(*call));
  using Op = uTensor::TflmSymQuantOps::Conv2dOperator<int8_t>;
  Op op({Narrow(params->stride[0]), Narrow(params->stride[1])}, PaddingOf(*params), {1, 1},
        ActivationOf(*params));
  return session.EvaluateWeighted(op, Op::in, Op::out);
}
