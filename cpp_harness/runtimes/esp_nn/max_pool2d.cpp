#include "calls.h"

TESTGEN_API testgen_status testgen_max_pool2d(const testgen_call* call,
                                              const testgen_max_pool2d_params* params) {
  using namespace testgen::esp;
  return Pool(*call, *params, esp_nn_max_pool_s8);
}
