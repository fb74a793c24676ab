// Calls uTensor's operators that search for the largest or the smallest value.
#ifndef TESTGEN_UTENSOR_EXTREME_H_
#define TESTGEN_UTENSOR_EXTREME_H_

#include "session.h"

namespace testgen {
namespace utensor {

// MaxOperator and MinOperator reduce every axis.
template <typename Op>
testgen_status ReduceWhole(const testgen_call& call) {
  Session session(call);
  Op op;
  return session.Evaluate(op, Op::in, Op::out);
}

// Its axis and its positions are unsigned, and its tensors have at least one axis.
template <typename Op>
testgen_status FindPositions(testgen_call call, uint32_t axis) {
  if (call.output.rank == 0) call.output.rank = call.output.shape[0] = 1;
  Session session(call);
  uTensor::Tensor along = new uTensor::RomTensor({1}, u32, &axis);
  uTensor::Tensor positions = new uTensor::BufferTensor(ShapeOf(call.output), u32, call.result);
  const uTensor::string input_name(Op::input), axis_name(Op::axis), output_name(Op::output);
  Op op;
  op.set_inputs({{input_name, session.input}, {axis_name, along}});
  op.set_outputs({{output_name, positions}});
  return session.Evaluate(op);
}

}  // namespace utensor
}  // namespace testgen

#endif  // TESTGEN_UTENSOR_EXTREME_H_
