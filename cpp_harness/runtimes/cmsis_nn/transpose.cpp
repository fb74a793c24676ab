#include "calls.h"

namespace {

using namespace testgen::cmsis;

// For a lower rank it reads the leading sizes.
cmsis_nn_dims LeadingSizes(const testgen_tensor& tensor) {
  int32_t sizes[] = {1, 1, 1, 1};
  for (int32_t axis = 0; axis < tensor.rank; ++axis) sizes[axis] = tensor.shape[axis];
  return {sizes[0], sizes[1], sizes[2], sizes[3]};
}

}  // namespace

TESTGEN_API testgen_status testgen_transpose(const testgen_call* call,
                                             const testgen_transpose_params* params) {
  const cmsis_nn_dims input = LeadingSizes(call->input), output = LeadingSizes(call->output);
  const cmsis_nn_transpose_params theirs = {call->input.rank,
                                            reinterpret_cast<const uint32_t*>(params->perm)};
  return Run([&] {
    return arm_transpose_s8(Data<int8_t>(call->input), static_cast<int8_t*>(call->result), &input,
                            &output, &theirs);
  });
}
