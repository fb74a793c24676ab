#include "floats.h"

namespace {

using namespace testgen::cmsis;

// It has a function for each of four axes, and counts them from the last.
enum { kX, kY, kZ, kW };

uint16_t SizeAlong(const testgen_tensor& tensor, int32_t from_last) {
  return from_last < tensor.rank ? static_cast<uint16_t>(tensor.shape[tensor.rank - 1 - from_last])
                                 : 1;
}

struct Int8 {
  typedef int8_t T;
  TESTGEN_FORWARD(AppendX, arm_concatenation_s8_x)
  TESTGEN_FORWARD(AppendY, arm_concatenation_s8_y)
  TESTGEN_FORWARD(AppendZ, arm_concatenation_s8_z)
  TESTGEN_FORWARD(AppendW, arm_concatenation_s8_w)
};

template <typename Api>
void Append(const testgen_call& call, const testgen_tensor& input, int32_t along, uint32_t offset) {
  typedef typename Api::T T;
  const uint16_t x = SizeAlong(input, kX), y = SizeAlong(input, kY);
  const uint16_t z = SizeAlong(input, kZ), w = SizeAlong(input, kW);
  const uint16_t total = SizeAlong(call.output, along);
  const T* data = Data<T>(input);
  T* result = static_cast<T*>(call.result);
  switch (along) {
    case kX:
      return Api::AppendX(data, x, y, z, w, result, total, offset);
    case kY:
      return Api::AppendY(data, x, y, z, w, result, total, offset);
    case kZ:
      return Api::AppendZ(data, x, y, z, w, result, total, offset);
    default:
      return Api::AppendW(data, x, y, z, w, result, offset);
  }
}

template <typename Api>
testgen_status Join(const testgen_call& call, int32_t axis) {
  const int32_t along = call.output.rank - 1 - axis;
  return Run([&] {
    uint32_t offset = 0;
    for (int32_t n = 0; n < call.input_count; ++n) {
      Append<Api>(call, call.inputs[n], along, offset);
      offset += SizeAlong(call.inputs[n], along);
    }
    return ARM_CMSIS_NN_SUCCESS;
  });
}

}  // namespace

TESTGEN_API testgen_status testgen_concatenation(const testgen_call* call,
                                                 const testgen_concatenation_params* params) {
  TESTGEN_RETURN_IF_FLOAT(Join, *call, params->axis)
  return Join<Int8>(*call, params->axis);
}
