// The square of the difference of two inputs, with broadcasting.
#include "broadcast.h"

namespace {

template <typename T>
T SquareOfDifference(T first, T second) {
  return (first - second) * (first - second);
}

}  // namespace

TESTGEN_API testgen_status testgen_squared_difference(
    const testgen_call* call, const testgen_squared_difference_params* params) {
  using namespace testgen::reference;
  if (IsFloat(*call)) return StoreEach<float>(*call, SquareOfDifference<float>);
  if (call->output.dtype == TESTGEN_INT32)
    return StoreEach<int32_t>(*call, SquareOfDifference<int32_t>);
  return ForEachPair(*call, [&](size_t index, size_t first, size_t second) {
    const Operands scaled = InCommonUnit(*call, *params, first, second);
    StoreSaturated(*call, index,
                   Scaled(*call, *params, SquareOfDifference(scaled.first, scaled.second)));
  });
}
