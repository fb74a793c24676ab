// A strided slice. Where each axis stops follows from the output's shape.
#include "rearrange.h"

namespace testgen {
namespace reference {

inline int32_t FirstOfSlice(const testgen_strided_slice_params& params, int32_t axis,
                            int32_t length) {
  const bool backwards = params.strides[axis] < 0;
  if (params.begin_mask >> axis & 1) return backwards ? length - 1 : 0;
  const int32_t begin = params.begin[axis];
  if (begin < -length) return 0;
  if (begin < 0) return begin + length;
  return begin < length ? begin : length - 1;
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_strided_slice(const testgen_call* call,
                                                 const testgen_strided_slice_params* params) {
  using namespace testgen::reference;
  return Rearrange(*call, [&](const int32_t* to, int32_t* from) {
    for (int32_t axis = 0; axis < call->input.rank; ++axis) {
      from[axis] = FirstOfSlice(*params, axis, call->input.shape[axis]);
      const bool shrinks = params->shrink_axis_mask >> axis & 1;
      if (!shrinks) from[axis] += *to++ * params->strides[axis];
    }
  });
}
