#include "floats.h"

namespace {

using namespace testgen::cmsis;

// For a lower rank it reads the leading sizes.
inline cmsis_nn_dims LeadingSizes(const testgen_tensor& tensor) {
  int32_t sizes[] = {1, 1, 1, 1};
  for (int32_t axis = 0; axis < tensor.rank; ++axis) sizes[axis] = tensor.shape[axis];
  return {sizes[0], sizes[1], sizes[2], sizes[3]};
}

template <typename Api>
testgen_status InFloats(const testgen_call& call, const testgen_transpose_params& params) {
  typedef typename Api::T T;
  const cmsis_nn_dims input = LeadingSizes(call.input), output = LeadingSizes(call.output);
  const cmsis_nn_context none = {nullptr, 0};
  typename Api::TransposeParams theirs = {};
  theirs.num_dims = call.input.rank;
  for (int32_t axis = 0; axis < call.input.rank; ++axis) theirs.perm[axis] = params.perm[axis];
  return Run([&] {
    return Api::Transpose(&none, &theirs, &input, Data<T>(call.input), &output,
                          static_cast<T*>(call.result));
  });
}

}  // namespace

TESTGEN_API testgen_status testgen_transpose(const testgen_call* call,
                                             const testgen_transpose_params* params) {
  TESTGEN_RETURN_IF_FLOAT(InFloats, *call, *params)
#ifdef TESTGEN_LACKS_TRANSPOSE
  static_cast<void>(params);
  return TESTGEN_RELEASE_LACKS("arm_transpose_s8");
#else
  const cmsis_nn_dims input = LeadingSizes(call->input), output = LeadingSizes(call->output);
  const cmsis_nn_transpose_params theirs = {call->input.rank,
                                            reinterpret_cast<const uint32_t*>(params->perm)};
  return Run([&] {
    return arm_transpose_s8(Data<int8_t>(call->input), static_cast<int8_t*>(call->result), &input,
                            &output, &theirs);
  });
#endif
}
