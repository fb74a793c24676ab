// Values in another type, as C converts them.
#include "output.h"

namespace testgen {
namespace reference {

template <typename To>
To Converted(const testgen_tensor& input, size_t index) {
  switch (input.dtype) {
    case TESTGEN_FLOAT32:
      return static_cast<To>(Element<float>(input, index));
    case TESTGEN_UINT32:
      return static_cast<To>(Element<uint32_t>(input, index));
    case TESTGEN_BOOL:
      return static_cast<To>(Element<uint8_t>(input, index));
    default:
      return static_cast<To>(Code(input, index));
  }
}

template <typename To>
testgen_status CastTo(const testgen_call& call) {
  for (size_t i = 0, count = testgen_elements(&call.output); i < count; ++i) {
    static_cast<To*>(call.result)[i] = Converted<To>(call.input, i);
  }
  return TESTGEN_OK;
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_cast(const testgen_call* call, const testgen_cast_params*) {
  using namespace testgen::reference;
  switch (call->output.dtype) {
    case TESTGEN_INT8:
      return CastTo<int8_t>(*call);
    case TESTGEN_INT16:
      return CastTo<int16_t>(*call);
    case TESTGEN_INT32:
      return CastTo<int32_t>(*call);
    case TESTGEN_UINT32:
      return CastTo<uint32_t>(*call);
    default:
      return CastTo<float>(*call);
  }
}
