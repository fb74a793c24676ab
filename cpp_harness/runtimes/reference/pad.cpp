// Padding with zeros, or with the zero point.
#include "output.h"

namespace testgen {
namespace reference {

// False if this output is padding.
inline bool FindSource(const testgen_call& call, const int32_t* paddings, size_t index,
                       size_t& source) {
  size_t stride = 1;
  for (int32_t axis = call.input.rank - 1; axis >= 0; stride *= call.input.shape[axis--]) {
    const int32_t at = static_cast<int32_t>(index % call.output.shape[axis]) - paddings[2 * axis];
    if (at < 0 || at >= call.input.shape[axis]) return false;
    source += at * stride;
    index /= call.output.shape[axis];
  }
  return true;
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_pad(const testgen_call* call, const testgen_pad_params* params) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    size_t source = 0;
    const bool inside = FindSource(*call, params->paddings, i, source);
    if (IsFloat(*call)) {
      StoreFloat(*call, i, inside ? Element<float>(call->input, source) : 0);
    } else {
      StoreCode(*call, i, inside ? Code(call->input, source) : ZeroPoint(call->output));
    }
  }
  return TESTGEN_OK;
}
