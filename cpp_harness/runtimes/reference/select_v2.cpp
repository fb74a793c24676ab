// The first input where the condition holds, and the second elsewhere. All three broadcast.
#include "broadcast.h"

TESTGEN_API testgen_status testgen_select_v2(const testgen_call* call,
                                             const testgen_select_v2_params*) {
  using namespace testgen::reference;
  const testgen_tensor& condition = call->inputs[2];
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    const bool holds = Element<uint8_t>(condition, BroadcastIndex(condition, call->output, i));
    const testgen_tensor& chosen = holds ? call->input : call->input2;
    StoreCopy(*call, i, chosen, BroadcastIndex(chosen, call->output, i));
  }
  return TESTGEN_OK;
}
