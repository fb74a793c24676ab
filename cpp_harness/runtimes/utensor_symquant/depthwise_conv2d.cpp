#include "../utensor/session.h"

TESTGEN_API testgen_status testgen_depthwise_conv2d(const testgen_call* call,
                                                    const testgen_depthwise_conv2d_params* params) {
  using namespace testgen::utensor;
  Session session(*call, BytesForScales(*call));
  using Op = uTensor::TflmSymQuantOps::DepthwiseSeparableConvOperator<int8_t>;
  Op op({Narrow(params->stride[0]), Narrow(params->stride[1])}, PaddingOf(*params),
        params->depth_multiplier, {Narrow(params->dilation[0]), Narrow(params->dilation[1])},
        ActivationOf(*params));
  return session.EvaluateWeighted(op, Op::in, Op::out);
}
