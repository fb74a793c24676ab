// The remainder that has the divisor's sign, with broadcasting.
#include <math.h>

#include "broadcast.h"

TESTGEN_API testgen_status testgen_floor_mod(const testgen_call* call,
                                             const testgen_floor_mod_params*) {
  return testgen::reference::StoreEach<float>(*call, [](float a, float b) {
    const float rest = fmodf(a, b);
    const bool has_other_sign = b > 0 ? rest < 0 : rest > 0;
    return has_other_sign ? rest + b : rest;
  });
}
