#include "../utensor/session.h"

namespace {

uTensor::TFLM::TfLiteFusedActivation FusedActivation(testgen_activation activation) {
  switch (activation) {
    case TESTGEN_ACTIVATION_RELU:
      return uTensor::TFLM::kTfLiteActRelu;
    case TESTGEN_ACTIVATION_RELU_N1_TO_1:
      return uTensor::TFLM::kTfLiteActRelu1;
    case TESTGEN_ACTIVATION_RELU6:
      return uTensor::TFLM::kTfLiteActRelu6;
    default:
      return uTensor::TFLM::kTfLiteActNone;
  }
}

}  // namespace

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  using namespace testgen::utensor;
  // A multiplier and a shift for each channel, and the allocator's alignment.
  Session session(*call, 8 * static_cast<size_t>(call->filter.shape[0]) + 256);
  uTensor::TflmSymQuantOps::Conv2dOperator<int8_t> op(
      {static_cast<uint16_t>(params->stride[0]), static_cast<uint16_t>(params->stride[1])},
      PaddingOf(*params), {1, 1}, FusedActivation(params->activation));
  return EvaluateConv(*call, session, op);
}
