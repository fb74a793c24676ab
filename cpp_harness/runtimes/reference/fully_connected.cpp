// Fully connected by its definition. The filter is [outputs, depth].
#include "weighted.h"

namespace testgen {
namespace reference {

struct RowProducts {
  int32_t row, channel, depth;

  template <typename Add>
  void operator()(Add& add) const {
    add(row * depth, channel * depth, depth);
  }
};

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_fully_connected(const testgen_call* call,
                                                   const testgen_fully_connected_params* params) {
  using namespace testgen::reference;
  const int32_t outputs = call->filter.shape[0], depth = call->filter.shape[1];
  for (int32_t i = 0; i < call->input.shape[0] * outputs; ++i) {
    StoreWeightedSum(*call, *params, i, i % outputs, RowProducts{i / outputs, i % outputs, depth});
  }
  return TESTGEN_OK;
}
