/* For one-product cases. The input's value chooses which of the harness's functions it calls. */
#include "testgen/operators.h"

testgen_status testgen_conv2d(const testgen_call* call, const testgen_conv2d_params* params) {
  const int value = *(const int8_t*)call->input.data;
  (void)params;
  if (value == 5) testgen_scratch_limit();
  if (value == 6) testgen_cost_begin();
  if (value == 7) testgen_because(TESTGEN_OK, "x");
  if (value < 4) {
    for (int i = 0; i < value; ++i) testgen_scratch(100 * i + 7);
  }
  if (value == 4) testgen_cost_end();
  *(int8_t*)call->result = (int8_t)(2 * value);
  return TESTGEN_OK;
}
