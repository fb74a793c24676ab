#include "padding.h"

TESTGEN_API testgen_status testgen_padv2(const testgen_call* call,
                                         const testgen_padv2_params* params) {
  using namespace testgen::cmsis;
  return PadWith(*call, params->paddings, *Data<int8_t>(call->inputs[TESTGEN_PADV2_PAD_VALUE]));
}
