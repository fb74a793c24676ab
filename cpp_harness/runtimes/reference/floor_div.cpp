// The quotient rounded down, with broadcasting.
#include <math.h>

#include "broadcast.h"

TESTGEN_API testgen_status testgen_floor_div(const testgen_call* call,
                                             const testgen_floor_div_params*) {
  // In float32, a quotient just below a whole number would round up to it.
  return testgen::reference::StoreEach<float>(
      *call, [](double a, double b) { return static_cast<float>(floor(a / b)); });
}
