#include "testgen/operands.h"

namespace testgen {

template <typename Params>
void Arguments::CopyParams(Params& copy) {
  copy = *static_cast<const Params*>(params_);
  params_ = &copy;
  multiplier_ = &copy.multiplier;
  shift_ = &copy.shift;
}

// A case's params have no type, so the adapter tells whose they are.
#define TESTGEN_HAS_CHANNEL_ARRAYS(op) \
  if (adapter == CallAdapter<testgen_##op##_params, testgen_##op>) CopyParams(copy_.op)

Arguments::Arguments(Adapter adapter, const Case& test) : call_(test.call), params_(test.params) {
  call_.output.data = nullptr;
  static_cast<void>(adapter);
#if defined(TESTGEN_LINKS_ADAPTERS) && (!defined(__thumb__) || defined(__thumb2__))
#ifdef TESTGEN_USES_CONV2D
  TESTGEN_HAS_CHANNEL_ARRAYS(conv2d);
#endif
#ifdef TESTGEN_USES_DEPTHWISE_CONV2D
  TESTGEN_HAS_CHANNEL_ARRAYS(depthwise_conv2d);
#endif
#ifdef TESTGEN_USES_FULLY_CONNECTED
  TESTGEN_HAS_CHANNEL_ARRAYS(fully_connected);
#endif
#ifdef TESTGEN_USES_TRANSPOSE_CONV2D
  TESTGEN_HAS_CHANNEL_ARRAYS(transpose_conv2d);
#endif
#endif
}

static Operand TensorOperand(const char* name, const testgen_tensor& tensor, void* pointer) {
  const size_t bytes = testgen_bytes(&tensor);
  const size_t element_bytes = bytes != 0 ? (bytes - 1) / testgen_elements(&tensor) + 1 : 1;
  return {{name, bytes, tensor.data}, element_bytes, true, pointer};
}

static Operand InputOperand(const char* name, testgen_tensor& tensor) {
  return tensor.data != nullptr ? TensorOperand(name, tensor, &tensor.data) : Operand();
}

template <typename T>
static Operand ListOperand(const char* name, const T** list, int32_t count) {
  if (platform::kIsTiny || list == nullptr || *list == nullptr) return Operand();
  return {{name, sizeof(T) * static_cast<size_t>(count), *list}, sizeof(T), false, list};
}

bool Arguments::Get(int index, Operand& operand) {
  const testgen_tensor& output = call_.output;
  const int32_t channels = output.rank > 0 ? output.shape[output.rank - 1] : 1;
  // Of a conversion, either side may have a scale for each channel.
  testgen_tensor& scaled = call_.filter.dtype != TESTGEN_ABSENT ? call_.filter
                           : output.scale_count > 1             ? call_.output
                                                                : call_.input;
  // clang-format off
  switch (index) {
    case 0: operand = TensorOperand("output", output, &call_.result); return true;
    case 1: operand = InputOperand("input", call_.input); return true;
    case 2: operand = InputOperand("input2", call_.input2); return true;
    case 3: operand = InputOperand("filter", call_.filter); return true;
    case 4: operand = InputOperand("bias", call_.bias); return true;
    case 5: operand = ListOperand("multiplier", multiplier_, channels); return true;
    case 6: operand = ListOperand("shift", shift_, channels); return true;
    case 7: operand = ListOperand("scale", &scaled.scale, scaled.scale_count); return true;
    case 8: operand = ListOperand("zero_point", &scaled.zero_point, scaled.scale_count); return true;
    default: return false;
  }
  // clang-format on
}

size_t TensorBytes(const testgen_call& call) {
  return testgen_bytes(&call.output) + testgen_bytes(&call.input) + testgen_bytes(&call.input2) +
         testgen_bytes(&call.filter) + testgen_bytes(&call.bias);
}

// A depthwise filter is 1HWC, and its outputs share nothing.
size_t OutputsOfOneWindow(const testgen_call& call) {
  return call.filter.dtype != TESTGEN_ABSENT ? static_cast<size_t>(call.filter.shape[0]) : 1;
}

}  // namespace testgen
