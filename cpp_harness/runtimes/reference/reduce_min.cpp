// The smallest value over some axes.
#include "extreme.h"

TESTGEN_API testgen_status testgen_reduce_min(const testgen_call* call,
                                              const testgen_reduce_min_params* params) {
  using namespace testgen::reference;
  return StoreValues(kSmallest, *call, *params);
}
