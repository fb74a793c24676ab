#include "calls.h"

namespace {

using namespace testgen::cmsis;

// It has a function for each of four axes, and counts them from the last.
enum { kX, kY, kZ, kW };

uint16_t SizeAlong(const testgen_tensor& tensor, int32_t from_last) {
  return from_last < tensor.rank ? static_cast<uint16_t>(tensor.shape[tensor.rank - 1 - from_last])
                                 : 1;
}

void Append(const testgen_call& call, const testgen_tensor& input, int32_t along, uint32_t offset) {
  const uint16_t x = SizeAlong(input, kX), y = SizeAlong(input, kY);
  const uint16_t z = SizeAlong(input, kZ), w = SizeAlong(input, kW);
  const uint16_t total = SizeAlong(call.output, along);
  const int8_t* data = Data<int8_t>(input);
  int8_t* result = static_cast<int8_t*>(call.result);
  switch (along) {
    case kX:
      return arm_concatenation_s8_x(data, x, y, z, w, result, total, offset);
    case kY:
      return arm_concatenation_s8_y(data, x, y, z, w, result, total, offset);
    case kZ:
      return arm_concatenation_s8_z(data, x, y, z, w, result, total, offset);
    default:
      return arm_concatenation_s8_w(data, x, y, z, w, result, offset);
  }
}

}  // namespace

TESTGEN_API testgen_status testgen_concatenation(const testgen_call* call,
                                                 const testgen_concatenation_params* params) {
  const int32_t along = call->output.rank - 1 - params->axis;
  return Run([&] {
    uint32_t offset = 0;
    for (int32_t n = 0; n < call->input_count; ++n) {
      Append(*call, call->inputs[n], along, offset);
      offset += SizeAlong(call->inputs[n], along);
    }
    return ARM_CMSIS_NN_SUCCESS;
  });
}
