#include "resized_output.h"
// uTensor.h leaves it out, and it needs the errors that uTensor.h declares.
#include "uTensor/ops/Transpose.hpp"

namespace {

using namespace testgen::utensor;

template <typename T>
testgen_status Transpose(const testgen_call& call, const int32_t* axes) {
  Session session(call, ResizedOutput<T>::BytesFor(call));
  ResizedOutput<T> resized(call);
  uTensor::Tensor order = new uTensor::RomTensor(TensorShape(Narrow(call.input.rank)), i32, axes);
  using Op = uTensor::ReferenceOperators::TransposeOperator<T>;
  Op op;
  const uTensor::string in(Op::input), perm(Op::perm), out(Op::output);
  op.set_inputs({{in, session.input}, {perm, order}}).set_outputs({{out, resized.tensor}});
  return resized.Delivered(session.Evaluate(op));
}

}  // namespace

TESTGEN_API testgen_status testgen_transpose(const testgen_call* call,
                                             const testgen_transpose_params* params) {
  return call->input.dtype == TESTGEN_FLOAT32 ? Transpose<float>(*call, params->perm)
                                              : Transpose<int8_t>(*call, params->perm);
}
