// Subtraction, with broadcasting.
#include "broadcast.h"

TESTGEN_API testgen_status testgen_sub(const testgen_call* call, const testgen_sub_params* params) {
  using namespace testgen::reference;
  return StoreSums(*call, *params, -1);
}
