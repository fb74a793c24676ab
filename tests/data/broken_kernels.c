/* An int8 Conv2D with an im2col buffer. Each value of BUG breaks it in one way, and 0 in none. */
#include <string.h>

#include "testgen/operators.h"

enum {
  NONE,
  ROUNDS_ONCE,
  SHIFT_TIES_UP,
  NO_LEFT_SHIFT,
  OFFSET_IN_INT8,
  PADS_WITH_ZERO,
  NO_RIGHT_EDGE,
  STRIDES_SWAPPED,
  DEPTH_TAIL_DROPPED,
  FILTER_TAIL_UNWRITTEN,
  POINTWISE_IGNORES_STRIDE,
  BATCH_NOT_ADVANCED,
  DILATION_IGNORED_IN_3X3,
  GROUP_OFFSET_LOST,
  FIRST_SHIFT_FOR_ALL,
  SUM_IN_INT16,
  BIAS_IN_INT16,
  NO_UPPER_CLAMP_IN_LAST_PIXEL,
  NULL_BIAS_READ,
  STORE_PAST_OUTPUT,
  SCRATCH_ONE_SHORT,
  MINIMUM_PAST_OUTPUT,
  OFFSET_ADDED_IN_PLACE,
  ADDRESS_ROUNDED_DOWN,
  SCRATCH_NOT_CLEARED,
  READ_PAST_FILTER,
  SCRAMBLED_WITH_16_CHANNELS_AND_STRIDE
};

static int32_t scale(int32_t sum, int32_t multiplier, int shift) {
  const int right = shift < 0 ? -shift : 0, left = BUG == NO_LEFT_SHIFT ? 0 : shift + right;
  const int64_t product = (int64_t)sum * (1 << left) * multiplier;
  if (BUG == ROUNDS_ONCE) return (int32_t)((product + (1LL << (30 + right))) >> (31 + right));
  const int64_t high = (product + (1 << 30)) >> 31;
  const int64_t mask = (1LL << right) - 1;
  return (int32_t)((high >> right) +
                   ((high & mask) > mask / 2 + (BUG != SHIFT_TIES_UP && high < 0)));
}

static void gather(const testgen_call* call, const testgen_conv2d_params* p, const int8_t* image,
                   int row, int column, int16_t* patch) {
  const int32_t *in = call->input.shape, *filter = call->filter.shape;
  int down = p->stride[BUG == STRIDES_SWAPPED], across = p->stride[BUG != STRIDES_SWAPPED];
  if (BUG == POINTWISE_IGNORES_STRIDE && filter[1] * filter[2] == 1) down = across = 1;
  const int dense = BUG == DILATION_IGNORED_IN_3X3 && filter[1] == 3 && filter[2] == 3;
  int offset = -call->input.zero_point[0];
  if (BUG == OFFSET_IN_INT8) offset = (int8_t)offset;
  for (int tap = 0; tap < filter[1] * filter[2]; ++tap, patch += filter[3]) {
    const int y = row * down - p->pads[0] + tap / filter[2] * (dense ? 1 : p->dilation[0]);
    const int x = column * across - p->pads[2] + tap % filter[2] * (dense ? 1 : p->dilation[1]);
    const int past_right = BUG == NO_RIGHT_EDGE ? y * in[2] + x >= in[1] * in[2] : x >= in[2];
    const int outside = y < 0 || y >= in[1] || x < 0 || past_right;
    for (int i = 0; i < filter[3]; ++i) {
      if (!outside) patch[i] = (int16_t)(image[(y * in[2] + x) * in[3] + i] + offset);
      if (outside) patch[i] = (int16_t)(BUG == PADS_WITH_ZERO ? offset : 0);
    }
  }
}

static int32_t dot(const int16_t* patch, const int8_t* weights, int depth) {
  int32_t sum = 0;
  if (BUG == DEPTH_TAIL_DROPPED && depth > 8) depth &= ~7;
  if (BUG == READ_PAST_FILTER) (void)*(const volatile int8_t*)(weights + depth);
  for (int i = 0; i < depth; ++i) sum += patch[i] * weights[i];
  return BUG == SUM_IN_INT16 ? (int16_t)sum : sum;
}

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* p) {
  const int32_t *in = call->input.shape, *filter = call->filter.shape, *out = call->output.shape;
  const int depth = filter[1] * filter[2] * filter[3], pixels = out[1] * out[2];
  const int32_t* volatile bias = (const int32_t*)call->bias.data;
  const int8_t* input = (const int8_t*)call->input.data;
  int8_t* output = (int8_t*)call->result;
  int16_t* patch = (int16_t*)testgen_scratch(2 * (size_t)depth - (BUG == SCRATCH_ONE_SHORT));
  if (BUG == ADDRESS_ROUNDED_DOWN) input -= (uintptr_t)input % 4;
  const int stale = BUG == SCRATCH_NOT_CLEARED && patch[0] > 0;

  for (int index = 0; index < out[0] * pixels * out[3]; ++index) {
    const int channel = index % out[3], pixel = index / out[3] % pixels;
    const int batch = BUG == BATCH_NOT_ADVANCED ? 0 : index / out[3] / pixels;
    const int group = BUG == GROUP_OFFSET_LOST ? 0 : channel / (out[3] / p->groups);
    const int8_t* image = input + batch * in[1] * in[2] * in[3] + group * filter[3];
    gather(call, p, image, pixel / out[2], pixel % out[2], patch);
    int32_t sum = dot(patch, (const int8_t*)call->filter.data + channel * depth, depth) + stale;
    if (bias != NULL || BUG == NULL_BIAS_READ) {
      sum += BUG == BIAS_IN_INT16 ? (int16_t)bias[channel] : bias[channel];
    }
    const int shift = p->shift[BUG == FIRST_SHIFT_FOR_ALL ? 0 : channel];
    int32_t code = scale(sum, p->multiplier[channel], shift) + call->output.zero_point[0];
    const int unclamped =
        BUG == NO_UPPER_CLAMP_IN_LAST_PIXEL && pixels > 1 && pixel == (pixels & ~1);
    const int32_t highest = unclamped ? 127 : p->clamp[1];
    code = code < p->clamp[0] ? p->clamp[0] : code > highest ? highest : code;
    if (BUG == SCRAMBLED_WITH_16_CHANNELS_AND_STRIDE && filter[3] % 16 == 0 &&
        p->stride[0] * p->stride[1] > 1) {
      code ^= index * 37 + 1;
    }
    if (BUG == FILTER_TAIL_UNWRITTEN && p->groups == 1 && out[3] > 4 && channel >= (out[3] & ~3))
      continue;
    output[index] = (int8_t)code;
  }

  int8_t* end = output + testgen_bytes(&call->output);
  if (BUG == STORE_PAST_OUTPUT && out[3] % 4 != 0) memset(end, 0, 4 - out[3] % 4);
  if (BUG == MINIMUM_PAST_OUTPUT && *end > 0)
    *end = 0; /* A minimum leaves a negative fill alone. */
  if (BUG == OFFSET_ADDED_IN_PLACE) ((int8_t*)call->input.data)[0] ^= 0x80;
  return TESTGEN_OK;
}
