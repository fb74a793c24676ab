/* An int8 Conv2D with faults whose cause is easily mistaken. A --define chooses one. */
#include <string.h>

#include "testgen/operators.h"

static int32_t scale(int32_t sum, int32_t multiplier, int shift) {
  const int second = shift < 0 ? -shift : 0, first = 31 - shift - second;
  const int64_t high = ((int64_t)sum * multiplier + ((int64_t)1 << (first - 1))) >> first;
  if (second == 0) return (int32_t)high;
  return (int32_t)((high + ((int64_t)1 << (second - 1)) - (high < 0)) >> second);
}

static int32_t sum_at(const testgen_call* call, const testgen_conv2d_params* p, int pixel,
                      int channel) {
  const int32_t *in = call->input.shape, *filter = call->filter.shape, *out = call->output.shape;
  const int8_t* weights = (const int8_t*)call->filter.data;
  int first = channel / (out[3] / p->groups) * filter[3];
#if defined(POINTWISE_IGNORES_GROUPS)
  if (filter[1] * filter[2] == 1) first = 0;
#elif defined(THIN_FILTERS_IGNORE_GROUPS)
  if (filter[1] == 1 || filter[2] == 1) first = 0;
#endif
  int32_t sum = 0;
  for (int tap = 0; tap < filter[1] * filter[2]; ++tap) {
    const int y =
        pixel / out[2] % out[1] * p->stride[0] - p->pads[0] + tap / filter[2] * p->dilation[0];
    const int x = pixel % out[2] * p->stride[1] - p->pads[2] + tap % filter[2] * p->dilation[1];
    if (y < 0 || y >= in[1] || x < 0 || x >= in[2]) continue;
    const int8_t* values = (const int8_t*)call->input.data + first +
                           ((pixel / (out[1] * out[2]) * in[1] + y) * in[2] + x) * in[3];
    int32_t partial = 0;
    for (int i = 0; i < filter[3]; ++i) {
      int weight = weights[(channel * filter[1] * filter[2] + tap) * filter[3] + i];
#ifdef LOWEST_WEIGHT_NEGATED
      if (weight == -128) weight = 128;
#endif
      partial += (values[i] - call->input.zero_point[0]) * weight;
    }
#ifdef PARTIAL_SUM_BITS
    partial = (int32_t)((uint32_t)partial << (32 - PARTIAL_SUM_BITS)) >> (32 - PARTIAL_SUM_BITS);
#endif
    sum += partial;
  }
  return sum + (call->bias.data ? ((const int32_t*)call->bias.data)[channel] : 0);
}

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* p) {
  const int32_t* out = call->output.shape;
  const size_t bytes = testgen_bytes(&call->output);
  int8_t* output = (int8_t*)call->result;
  for (int index = 0; index < (int)bytes; ++index) {
    const int channel = index % out[3];
    int32_t code = call->output.zero_point[0] + scale(sum_at(call, p, index / out[3], channel),
                                                      p->multiplier[channel], p->shift[channel]);
#if defined(OFF_BY_TWO)
    code += index % 3 - 2;
#elif defined(GROSS_AND_SLIGHT) /* Two faults: the slight one is met by shrinking. */
    if (call->filter.shape[3] > 4) code = (code + 128 + 70 + index % 50) % 256 - 128;
    if (bytes == 1 && call->filter.shape[3] <= 4) code ^= 1;
#endif
#ifdef CLAMP_FROM_ACTIVATION
    if (p->activation == TESTGEN_ACTIVATION_NONE) {
      output[index] = (int8_t)(code < -128 ? -128 : code > 127 ? 127 : code);
      continue;
    }
#endif
    output[index] = (int8_t)(code < p->clamp[0]   ? p->clamp[0]
                             : code > p->clamp[1] ? p->clamp[1]
                                                  : code);
  }

#if defined(EVERY_THIRTIETH_CALL)
  static unsigned calls;
  if (++calls % 30 == 0) output[0] ^= 1;
#elif defined(LEAKS_ITS_ARENA)
  static size_t used;
  if ((used += bytes) > 4096) return TESTGEN_REFUSED;
#elif defined(CACHES_BY_FILTER_COUNT) /* As if it kept something for the last such layer. */
  static int32_t filters, zero_point;
  if (filters != out[3]) filters = out[3], zero_point = call->output.zero_point[0];
  if (zero_point != call->output.zero_point[0]) output[0] ^= 0x40;
#elif defined(POISONS_LATER_CALLS)    /* One case fails alone, and then every case fails. */
  static int poisoned;
  if ((poisoned |= call->filter.shape[3] > 4)) output[0] ^= 0x40;
#elif defined(NEEDS_ALIGNED_FILTER)
  if ((uintptr_t)call->filter.data % 4 != 0) output[0] ^= 0x40;
#endif
  return TESTGEN_OK;
}
