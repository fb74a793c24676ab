// Transposing: axis n of the output is axis perm[n] of the input.
#include "rearrange.h"

TESTGEN_API testgen_status testgen_transpose(const testgen_call* call,
                                             const testgen_transpose_params* params) {
  return testgen::reference::Rearrange(*call, [&](const int32_t* to, int32_t* from) {
    for (int32_t axis = 0; axis < call->input.rank; ++axis) from[params->perm[axis]] = to[axis];
  });
}
