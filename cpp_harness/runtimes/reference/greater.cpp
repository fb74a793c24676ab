// Whether the first input is greater than the second, with broadcasting.
#include "broadcast.h"

TESTGEN_API testgen_status testgen_greater(const testgen_call* call,
                                           const testgen_greater_params* params) {
  using namespace testgen::reference;
  const testgen_tensor &a = call->input, &b = call->input2;
  uint8_t* result = static_cast<uint8_t*>(call->result);
  return ForEachPair(*call, [&](size_t index, size_t first, size_t second) {
    if (a.dtype == TESTGEN_FLOAT32) {
      result[index] = Element<float>(a, first) > Element<float>(b, second);
    } else if (a.dtype == TESTGEN_INT64) {
      result[index] = Element<int64_t>(a, first) > Element<int64_t>(b, second);
    } else if (a.scale_count == 0) {
      result[index] = Code(a, first) > Code(b, second);
    } else {
      const int64_t unit = int64_t{1} << params->left_shift;
      result[index] = Requantize(Centred(a, first) * unit, params->input_multiplier,
                                 params->input_shift, call->rounding) >
                      Requantize(Centred(b, second) * unit, params->input2_multiplier,
                                 params->input2_shift, call->rounding);
    }
  });
}
