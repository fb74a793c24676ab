// Multiplication, with broadcasting.
#include "broadcast.h"

TESTGEN_API testgen_status testgen_mul(const testgen_call* call, const testgen_mul_params* params) {
  using namespace testgen::reference;
  return ForEachPair(*call, [&](size_t index, size_t first, size_t second) {
    if (IsFloat(*call)) {
      StoreClampedFloat(*call, *params, index,
                        Element<float>(call->input, first) * Element<float>(call->input2, second));
    } else {
      const int64_t product = int64_t{Centred(call->input, first)} * Centred(call->input2, second);
      StoreClampedCode(*call, *params, index, Scaled(*call, *params, product));
    }
  });
}
