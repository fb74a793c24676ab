#include "session.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Reshape(const testgen_call& call) {
  // It resizes its output, which only a RamTensor allows.
  const size_t count = testgen_elements(&call.output);
  Session session(call, 2 * count * sizeof(T) + 256);
  uTensor::Tensor resized = new uTensor::RamTensor(ShapeOf(call.input), TypeOf(call.output));
  using Op = uTensor::ReferenceOperators::ReshapeOperator<T>;
  Op op(ShapeOf(call.output));
  const uTensor::string in(Op::input), out(Op::output);
  op.set_inputs({{in, session.input}}).set_outputs({{out, resized}});
  const testgen_status status = session.Evaluate(op);
  for (uint32_t i = 0; status == TESTGEN_OK && i < count; ++i) {
    static_cast<T*>(call.result)[i] = static_cast<T>(resized(i));
  }
  return status;
}

}  // namespace

TESTGEN_API testgen_status testgen_reshape(const testgen_call* call,
                                           const testgen_reshape_params*) {
  return call->input.dtype == TESTGEN_FLOAT32 ? Reshape<float>(*call) : Reshape<int8_t>(*call);
}
