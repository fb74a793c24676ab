// Each row of the indices holds a position on each of the input's leading axes.
#include "runs.h"

TESTGEN_API testgen_status testgen_gather_nd(const testgen_call* call,
                                             const testgen_gather_nd_params*) {
  using namespace testgen::reference;
  const testgen_tensor &input = call->input, &indices = call->inputs[1];
  const int32_t depth = indices.shape[indices.rank - 1];
  for (size_t pick = 0, picks = testgen_elements(&indices) / depth; pick < picks; ++pick) {
    size_t from = 0;
    for (int32_t axis = 0; axis < depth; ++axis) {
      from = from * input.shape[axis] + Element<int32_t>(indices, pick * depth + axis);
    }
    CopyRun(*call, pick, input, from, ElementsFrom(input, depth));
  }
  return TESTGEN_OK;
}
