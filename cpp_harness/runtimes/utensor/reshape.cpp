#include "resized_output.h"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Reshape(const testgen_call& call) {
  Session session(call, ResizedOutput<T>::BytesFor(call));
  ResizedOutput<T> resized(call);
  using Op = uTensor::ReferenceOperators::ReshapeOperator<T>;
  Op op(ShapeOf(call.output));
  const uTensor::string in(Op::input), out(Op::output);
  op.set_inputs({{in, session.input}}).set_outputs({{out, resized.tensor}});
  return resized.Delivered(session.Evaluate(op));
}

}  // namespace

TESTGEN_API testgen_status testgen_reshape(const testgen_call* call,
                                           const testgen_reshape_params*) {
  return call->input.dtype == TESTGEN_FLOAT32 ? Reshape<float>(*call) : Reshape<int8_t>(*call);
}
