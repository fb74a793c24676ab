#include "padding.h"

TESTGEN_API testgen_status testgen_pad(const testgen_call* call, const testgen_pad_params* params) {
  const int8_t zero = static_cast<int8_t>(call->output.zero_point[0]);
  return testgen::cmsis::PadWith(*call, params->paddings, zero);
}
