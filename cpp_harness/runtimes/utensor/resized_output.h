// For an operator that resizes its output, which only a RamTensor allows.
#ifndef TESTGEN_UTENSOR_RESIZED_OUTPUT_H_
#define TESTGEN_UTENSOR_RESIZED_OUTPUT_H_

#include "session.h"

namespace testgen {
namespace utensor {

// It takes its memory from a Session, which must outlive it.
template <typename T>
class ResizedOutput {
 public:
  static size_t BytesFor(const testgen_call& call) { return 2 * testgen_bytes(&call.output) + 256; }

  explicit ResizedOutput(const testgen_call& call)
      : tensor(new uTensor::RamTensor(ShapeOf(call.input), TypeOf(call.output))), call_(call) {}

  // Copies it to the call's result, if the operator has succeeded.
  testgen_status Delivered(testgen_status status) {
    const size_t count = testgen_elements(&call_.output);
    for (uint32_t i = 0; status == TESTGEN_OK && i < count; ++i) {
      static_cast<T*>(call_.result)[i] = static_cast<T>(tensor(i));
    }
    return status;
  }

  uTensor::Tensor tensor;

 private:
  const testgen_call& call_;
};

}  // namespace utensor
}  // namespace testgen

#endif  // TESTGEN_UTENSOR_RESIZED_OUTPUT_H_
