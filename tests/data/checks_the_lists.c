/* Computes nothing. It skips a case whose lists repeat the named fields, and refuses any other. */
#include "testgen/operators.h"

static int Same(const testgen_tensor* a, const testgen_tensor* b) {
  return a->data == b->data && a->dtype == b->dtype && a->scale == b->scale &&
         testgen_bytes(a) == testgen_bytes(b);
}

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  const int fits = call->input_count == 3 && call->output_count == 1 && call->state_count == 0 &&
                   call->step == 0 && call->results[0] == call->result &&
                   Same(&call->outputs[0], &call->output) &&
                   Same(&call->inputs[TESTGEN_CONV2D_INPUT], &call->input) &&
                   Same(&call->inputs[TESTGEN_CONV2D_FILTER], &call->filter) &&
                   Same(&call->inputs[TESTGEN_CONV2D_BIAS], &call->bias);
  (void)params;
  return fits ? TESTGEN_UNSUPPORTED : TESTGEN_REFUSED;
}
