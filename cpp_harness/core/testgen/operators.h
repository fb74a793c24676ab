/* Each operator's parameters, and the adapter that a runtime or a user defines for it.
 * scripts/regenerate writes this file from the operators' Python declarations. */
#ifndef TESTGEN_OPERATORS_H_
#define TESTGEN_OPERATORS_H_

#include "testgen/kernel.h"

/* clang-format off */
typedef enum {
  TESTGEN_PADDING_SAME,
  TESTGEN_PADDING_VALID,
  TESTGEN_PADDING_EXPLICIT
} testgen_padding;

typedef enum {
  TESTGEN_ACTIVATION_NONE,
  TESTGEN_ACTIVATION_RELU,
  TESTGEN_ACTIVATION_RELU_N1_TO_1,
  TESTGEN_ACTIVATION_RELU6
} testgen_activation;

typedef struct {
  /* Step between windows: height, width. */
  int32_t stride[2];
  /* Step between a window's taps: height, width. */
  int32_t dilation[2];
  /* The rule that gave `pads`. */
  testgen_padding padding;
  /* Top, bottom, left, right. */
  int32_t pads[4];
  /* Groups that the channels are split into. */
  int32_t groups;
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31, for each output channel. None for float32. */
  const int32_t* multiplier;
  /* For each output channel; positive is a left shift. */
  const int32_t* shift;
} testgen_conv2d_params;

TESTGEN_API testgen_status testgen_conv2d(
    const testgen_call* call, const testgen_conv2d_params* params);

/* clang-format on */

#endif /* TESTGEN_OPERATORS_H_ */
