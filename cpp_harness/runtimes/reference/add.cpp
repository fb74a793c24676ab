// Addition, with broadcasting.
#include "broadcast.h"

TESTGEN_API testgen_status testgen_add(const testgen_call* call, const testgen_add_params* params) {
  using namespace testgen::reference;
  return StoreSums(*call, *params, 1);
}
