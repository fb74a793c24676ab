// Picks rows of a table, as they are or as the real values that they stand for.
#include "output.h"
#include "runs.h"

TESTGEN_API testgen_status testgen_embedding_lookup(const testgen_call* call,
                                                    const testgen_embedding_lookup_params* params) {
  using namespace testgen::reference;
  const testgen_tensor &table = call->input, &indices = call->inputs[1];
  const size_t length = ElementsFrom(table, 1);
  for (int32_t pick = 0; pick < indices.shape[0]; ++pick) {
    const size_t row = Element<int32_t>(indices, pick);
    if (!params->dequantize) {
      CopyRun(*call, pick, table, row, length);
      continue;
    }
    for (size_t column = 0; column < length; ++column) {
      const float steps = static_cast<float>(Centred(table, row * length + column));
      StoreFloat(*call, pick * length + column, steps * table.scale[0]);
    }
  }
  return TESTGEN_OK;
}
