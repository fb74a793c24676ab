// Copies the input, and then each element of the update to its place.
#include "runs.h"

TESTGEN_API testgen_status
testgen_dynamic_update_slice(const testgen_call* call, const testgen_dynamic_update_slice_params*) {
  using namespace testgen::reference;
  const testgen_tensor &input = call->input, &update = call->inputs[1], &starts = call->inputs[2];
  memcpy(call->result, input.data, testgen_bytes(&input));
  for (size_t from = 0, count = testgen_elements(&update); from < count; ++from) {
    size_t to = 0;
    for (int32_t axis = 0; axis < input.rank; ++axis) {
      const int64_t start =
          Clamp<int64_t>(IndexAt(starts, axis), 0, input.shape[axis] - update.shape[axis]);
      const size_t position = from / ElementsFrom(update, axis + 1) % update.shape[axis];
      to = to * input.shape[axis] + static_cast<size_t>(start) + position;
    }
    CopyRun(*call, to, update, from, 1);
  }
  return TESTGEN_OK;
}
