// Whether both inputs are true, with broadcasting.
#include "broadcast.h"

TESTGEN_API testgen_status testgen_logical_and(const testgen_call* call,
                                               const testgen_logical_and_params*) {
  using namespace testgen::reference;
  return StoreEach<uint8_t>(*call, [](uint8_t a, uint8_t b) { return a && b; });
}
