// Picks positions along one axis, with other indices for each entry of the batch.
#include "runs.h"

TESTGEN_API testgen_status testgen_gather(const testgen_call* call,
                                          const testgen_gather_params* params) {
  using namespace testgen::reference;
  const testgen_tensor &input = call->input, &indices = call->inputs[1];
  const size_t run = ElementsFrom(input, params->axis + 1), positions = input.shape[params->axis];
  const size_t picks = ElementsFrom(indices, params->batch_dims);
  const size_t blocks = testgen_elements(&input) / (positions * run);
  const size_t blocks_in_a_batch = ElementsFrom(input, params->batch_dims) / (positions * run);
  for (size_t block = 0; block < blocks; ++block) {
    for (size_t pick = 0; pick < picks; ++pick) {
      const size_t position = Element<int32_t>(indices, block / blocks_in_a_batch * picks + pick);
      CopyRun(*call, block * picks + pick, input, block * positions + position, run);
    }
  }
  return TESTGEN_OK;
}
