#include "padding.h"

TESTGEN_API testgen_status testgen_pad(const testgen_call* call, const testgen_pad_params* params) {
  return testgen::cmsis::PadWith(call, params->paddings, nullptr);
}
