#include "calls.h"

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  using namespace testgen::esp;
  return Convolve(*call, *params, WindowOf<conv_params_t>(*call, *params),
                  esp_nn_get_conv_scratch_size, esp_nn_set_conv_scratch_buf, esp_nn_conv_s8);
}
