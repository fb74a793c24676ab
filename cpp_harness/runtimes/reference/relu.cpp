// ReLU, which may change the scale, and ReLU6, which keeps it.
#include "output.h"

TESTGEN_API testgen_status testgen_relu(const testgen_call* call,
                                        const testgen_relu_params* params) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    if (IsFloat(*call)) {
      StoreClampedFloat(*call, *params, i, Element<float>(call->input, i));
    } else if (params->activation == TESTGEN_ACTIVATION_RELU6) {
      StoreClampedCode(*call, *params, i, Code(call->input, i));
    } else {
      StoreClampedCode(*call, *params, i, Scaled(*call, *params, Centred(call->input, i)));
    }
  }
  return TESTGEN_OK;
}
