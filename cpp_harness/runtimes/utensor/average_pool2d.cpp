#include "session.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status AvgPool(const testgen_call& call, const testgen_average_pool2d_params& params) {
  Session session(call);
  using Op = uTensor::ReferenceOperators::AvgPoolOperator<T>;
  Op op({Narrow(params.kernel[0]), Narrow(params.kernel[1])},
        {1, Narrow(params.stride[0]), Narrow(params.stride[1]), 1}, PaddingOf(params));
  return session.Evaluate(op, Op::in, Op::out);
}

}  // namespace

TESTGEN_API testgen_status testgen_average_pool2d(const testgen_call* call,
                                                  const testgen_average_pool2d_params* params) {
  return call->input.dtype == TESTGEN_FLOAT32 ? AvgPool<float>(*call, *params)
                                              : AvgPool<int8_t>(*call, *params);
}
