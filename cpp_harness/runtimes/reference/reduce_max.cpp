// The largest value over some axes.
#include "extreme.h"

TESTGEN_API testgen_status testgen_reduce_max(const testgen_call* call,
                                              const testgen_reduce_max_params* params) {
  using namespace testgen::reference;
  return StoreValues(kLargest, *call, *params);
}
