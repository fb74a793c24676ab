// Every element is a copy of the one value.
#include "runs.h"

TESTGEN_API testgen_status testgen_fill(const testgen_call* call, const testgen_fill_params*) {
  for (size_t index = 0, count = testgen_elements(&call->output); index < count; ++index) {
    testgen::reference::CopyRun(*call, index, call->input, 0, 1);
  }
  return TESTGEN_OK;
}
