#include "calls.h"

TESTGEN_API testgen_status testgen_depthwise_conv2d(const testgen_call* call,
                                                    const testgen_depthwise_conv2d_params* params) {
  using namespace testgen::esp;
  auto theirs = WindowOf<dw_conv_params_t>(*call, *params);
  theirs.ch_mult = params->depth_multiplier;
  return Convolve(*call, *params, theirs, esp_nn_get_depthwise_conv_scratch_size,
                  esp_nn_set_depthwise_conv_scratch_buf, esp_nn_depthwise_conv_s8);
}
