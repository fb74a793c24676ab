// Fully connected by its definition. The filter is [outputs, depth].
#include <math.h>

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

struct InFloat64 {
  static int64_t Scale(const testgen_call& call, const testgen_fully_connected_params&,
                       int32_t channel, int64_t sum) {
    const double weight_scale = call.filter.scale[call.filter.scale_count > 1 ? channel : 0];
    const double factor = static_cast<double>(call.input.scale[0]) * weight_scale /
                          static_cast<double>(call.output.scale[0]);
    return static_cast<int64_t>(round(static_cast<double>(sum) * factor));
  }
};

template <typename Scaling>
testgen_status MultiplyRows(const testgen_call& call,
                            const testgen_fully_connected_params& params) {
  const int32_t outputs = call.filter.shape[0], depth = call.filter.shape[1];
  const int32_t count = static_cast<int32_t>(testgen_elements(&call.output));
  for (int32_t i = 0; i < count; ++i) {
    const RowProducts products = {i / outputs, i % outputs, depth};
    StoreWeightedSum<Scaling>(call, params, i, i % outputs, products);
  }
  return TESTGEN_OK;
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_fully_connected(const testgen_call* call,
                                                   const testgen_fully_connected_params* params) {
  using namespace testgen::reference;
  if (call->rounding == TESTGEN_ROUNDING_FLOAT64) return MultiplyRows<InFloat64>(*call, *params);
  return MultiplyRows<ByMultiplier>(*call, *params);
}
