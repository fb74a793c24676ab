// Padding with zeros, or with the zero point.
#include "padding.h"

TESTGEN_API testgen_status testgen_pad(const testgen_call* call, const testgen_pad_params* params) {
  const int32_t zero = testgen::reference::BitsOfZero(call->output);
  return testgen::reference::PadWith(*call, params->paddings, &zero);
}
