#include "padding.h"

TESTGEN_API testgen_status testgen_padv2(const testgen_call* call,
                                         const testgen_padv2_params* params) {
  const void* fill = call->inputs[TESTGEN_PADV2_PAD_VALUE].data;
  return testgen::cmsis::PadWith(call, params->paddings, fill);
}
