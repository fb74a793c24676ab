// True for false, and false for true.
#include "output.h"

TESTGEN_API testgen_status testgen_logical_not(const testgen_call* call,
                                               const testgen_logical_not_params*) {
  using namespace testgen::reference;
  for (size_t i = 0, count = testgen_elements(&call->output); i < count; ++i) {
    StoreCode(*call, i, Element<uint8_t>(call->input, i) == 0);
  }
  return TESTGEN_OK;
}
