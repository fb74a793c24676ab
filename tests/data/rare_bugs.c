/* An int8 Conv2D with ten bugs, each behind a rare condition. -DBUG=n switches one on. */
#include "testgen/operators.h"

#ifndef BUG
#define BUG 0
#endif

static int32_t requantize(int32_t sum, int32_t multiplier, int shift) {
  const int second = shift < 0 ? -shift : 0;
  const int first = 31 - shift - second;
  const int64_t high = ((int64_t)sum * multiplier + ((int64_t)1 << (first - 1))) >> first;
  if (second == 0) return (int32_t)high;
  if (BUG == 4 && shift == -19 && multiplier >> 20 == 0x5A3) return (int32_t)(high >> second);
  return (int32_t)((high + ((int64_t)1 << (second - 1)) - (high < 0)) >> second);
}

static int32_t dot(const int8_t* values, const int8_t* weights, int32_t count, int32_t zero) {
  int32_t sum = 0;
  if (BUG == 10 && count > 1000 && count % 16 == 5) count -= 5;
  for (int32_t i = 0; i < count; ++i) {
    if (BUG == 7 && i > 0 && values[i] == 77 && weights[i] == -93 && values[i - 1] == 11) continue;
    sum += (values[i] - zero) * weights[i];
  }
  return sum;
}

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  if (call->input.dtype != TESTGEN_INT8 || call->filter.dtype != TESTGEN_INT8) {
    return testgen_because(TESTGEN_UNSUPPORTED, "int8 only");
  }
  const int8_t* input = (const int8_t*)call->input.data;
  const int8_t* filter = (const int8_t*)call->filter.data;
  const int32_t* bias = (const int32_t*)call->bias.data;
  int8_t* output = (int8_t*)call->result;
  const int32_t *in = call->input.shape, *kernel = call->filter.shape, *out = call->output.shape;
  const int32_t output_zero = call->output.zero_point[0];
  int32_t input_zero = call->input.zero_point[0], taps = kernel[1] * kernel[2];
  int32_t top_pad = params->pads[0], height = in[1], width = in[2], last_batch = in[0] - 1;

  if (BUG == 1 && kernel[1] == 10 && kernel[2] == 4 && in[3] == 1) taps -= 1;
  if (BUG == 2 && params->stride[0] == 7 && params->dilation[1] == 5 && top_pad == 6) top_pad = 5;
  if (BUG == 3 && input_zero == 93 && output_zero == -57) input_zero = -input_zero;
  if (BUG == 5 && in[1] * in[2] == 391 && in[1] > 1 && in[2] > 1) height -= 1;
  if (BUG == 6 && out[3] * in[3] % 61 == 47 && in[0] == 3) last_batch = 1;
  if (BUG == 9 && in[1] == in[2] && params->stride[1] == 3 && out[2] == 29) width -= 3;

  for (int32_t pixel = 0; pixel < out[0] * out[1] * out[2]; ++pixel) {
    const int32_t own_batch = pixel / (out[1] * out[2]);
    const int32_t batch = own_batch < last_batch ? own_batch : last_batch;
    const int32_t top = pixel / out[2] % out[1] * params->stride[0] - top_pad;
    const int32_t left = pixel % out[2] * params->stride[1] - params->pads[2];
    for (int32_t channel = 0; channel < out[3]; ++channel) {
      const int32_t first_input = channel / (out[3] / params->groups) * kernel[3];
      int32_t sum = bias != NULL ? bias[channel] : 0;
      for (int32_t tap = 0; tap < taps; ++tap) {
        const int32_t y = top + tap / kernel[2] * params->dilation[0];
        const int32_t x = left + tap % kernel[2] * params->dilation[1];
        if (y < 0 || y >= height || x < 0 || x >= width) continue;
        sum += dot(input + ((batch * in[1] + y) * in[2] + x) * in[3] + first_input,
                   filter + (channel * kernel[1] * kernel[2] + tap) * kernel[3], kernel[3],
                   input_zero);
      }
      if (BUG == 8 && sum == 123456) sum = -sum;
      int32_t code =
          output_zero + requantize(sum, params->multiplier[channel], params->shift[channel]);
      if (code < params->clamp[0]) code = params->clamp[0];
      if (code > params->clamp[1]) code = params->clamp[1];
      *output++ = (int8_t)code;
    }
  }
  return TESTGEN_OK;
}
