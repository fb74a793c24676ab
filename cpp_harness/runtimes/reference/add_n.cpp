// The sum of any number of inputs of one shape.
#include "output.h"

TESTGEN_API testgen_status testgen_add_n(const testgen_call* call,
                                         const testgen_add_n_params* params) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    if (IsFloat(*call)) {
      float sum = 0;
      for (int32_t n = 0; n < call->input_count; ++n) sum += Element<float>(call->inputs[n], i);
      StoreFloat(*call, i, sum);
      continue;
    }
    int64_t sum = 0;
    for (int32_t n = 0; n < call->input_count; ++n) {
      sum += Requantize(Centred(call->inputs[n], i) * (int64_t{1} << params->left_shift),
                        params->input_multiplier, params->input_shift, call->rounding);
    }
    StoreSaturated(*call, i, Scaled(*call, *params, sum));
  }
  return TESTGEN_OK;
}
