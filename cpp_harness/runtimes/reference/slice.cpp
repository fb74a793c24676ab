// A box cut out of the input. The output's shape is the box's size.
#include "rearrange.h"

TESTGEN_API testgen_status testgen_slice(const testgen_call* call,
                                         const testgen_slice_params* params) {
  return testgen::reference::Rearrange(*call, [&](const int32_t* to, int32_t* from) {
    for (int32_t axis = 0; axis < call->input.rank; ++axis) {
      from[axis] = params->begin[axis] + to[axis];
    }
  });
}
