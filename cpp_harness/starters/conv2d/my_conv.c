/* An int8 Conv2D adapter for testgen. It works as it is: replace the body with a call to your
 * kernel.
 *
 *   testgen run DIR --kernel-source my_conv.c --kernel-source your_kernel.c
 *
 * `testgen harness` prints the folder whose core/testgen/ holds the two headers to read. */
#include "testgen/operators.h"

static int32_t requantize(int32_t sum, int32_t multiplier, int shift, testgen_rounding rounding) {
  const int second = rounding == TESTGEN_ROUNDING_DOUBLE && shift < 0 ? -shift : 0;
  const int first = 31 - shift - second;
  const int64_t high = ((int64_t)sum * multiplier + ((int64_t)1 << (first - 1))) >> first;
  if (second == 0) return (int32_t)high;
  return (int32_t)((high + ((int64_t)1 << (second - 1)) - (high < 0)) >> second);
}

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  /* Say what your kernel is not meant for, and those cases are skipped. */
  if (call->input.dtype != TESTGEN_INT8 || call->filter.dtype != TESTGEN_INT8) {
    return testgen_because(TESTGEN_UNSUPPORTED, "int8 only");
  }

  const int8_t* input = (const int8_t*)call->input.data;   /* NHWC */
  const int8_t* filter = (const int8_t*)call->filter.data; /* OHWI */
  const int32_t* bias = (const int32_t*)call->bias.data;   /* NULL if there is none */
  int8_t* output = (int8_t*)call->result;
  const int32_t *in = call->input.shape, *kernel = call->filter.shape, *out = call->output.shape;
  const int32_t input_zero = call->input.zero_point[0], output_zero = call->output.zero_point[0];
  /* If your kernel needs working memory: void* scratch = testgen_scratch(bytes); */

  /* Replace from here. */
  for (int32_t pixel = 0; pixel < out[0] * out[1] * out[2]; ++pixel) {
    const int32_t batch = pixel / (out[1] * out[2]);
    const int32_t top = pixel / out[2] % out[1] * params->stride[0] - params->pads[0];
    const int32_t left = pixel % out[2] * params->stride[1] - params->pads[2];
    for (int32_t channel = 0; channel < out[3]; ++channel) {
      const int32_t first_input = channel / (out[3] / params->groups) * kernel[3];
      int32_t sum = bias != NULL ? bias[channel] : 0;
      for (int32_t tap = 0; tap < kernel[1] * kernel[2]; ++tap) {
        const int32_t y = top + tap / kernel[2] * params->dilation[0];
        const int32_t x = left + tap % kernel[2] * params->dilation[1];
        if (y < 0 || y >= in[1] || x < 0 || x >= in[2]) continue;
        const int8_t* values = input + ((batch * in[1] + y) * in[2] + x) * in[3] + first_input;
        const int8_t* weights = filter + (channel * kernel[1] * kernel[2] + tap) * kernel[3];
        for (int32_t i = 0; i < kernel[3]; ++i) sum += (values[i] - input_zero) * weights[i];
      }
      int32_t code = output_zero + requantize(sum, params->multiplier[channel],
                                              params->shift[channel], call->rounding);
      if (code < params->clamp[0]) code = params->clamp[0];
      if (code > params->clamp[1]) code = params->clamp[1];
      *output++ = (int8_t)code;
    }
  }
  /* To here. If your kernel reports an error, return TESTGEN_REFUSED. */
  return TESTGEN_OK;
}
