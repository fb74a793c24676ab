/* Each operator's parameters, and the adapter that a runtime or a user defines for it.
 * scripts/regenerate writes this file from the operators' Python declarations. */
#ifndef TESTGEN_OPERATORS_H_
#define TESTGEN_OPERATORS_H_

#include "testgen/kernel.h"

/* clang-format off */
typedef enum {
  TESTGEN_ACTIVATION_NONE,
  TESTGEN_ACTIVATION_RELU,
  TESTGEN_ACTIVATION_RELU_N1_TO_1,
  TESTGEN_ACTIVATION_RELU6
} testgen_activation;

typedef enum {
  TESTGEN_PADDING_SAME,
  TESTGEN_PADDING_VALID,
  TESTGEN_PADDING_EXPLICIT
} testgen_padding;

typedef enum {
  TESTGEN_DECODING_AFFINE,
  TESTGEN_DECODING_BY_MAXIMUM,
  TESTGEN_DECODING_SMALL_FLOAT
} testgen_decoding;

typedef enum {
  TESTGEN_ENCODING_DIVIDE_AWAY,
  TESTGEN_ENCODING_MULTIPLY_AWAY,
  TESTGEN_ENCODING_DIVIDE_EVEN,
  TESTGEN_ENCODING_OFFSET_EVEN,
  TESTGEN_ENCODING_MULTIPLY_EVEN,
  TESTGEN_ENCODING_TRUNCATE,
  TESTGEN_ENCODING_NUDGED_MULTIPLY,
  TESTGEN_ENCODING_NUDGED_DIVIDE,
  TESTGEN_ENCODING_SMALL_FLOAT
} testgen_encoding;

typedef enum {
  TESTGEN_ARITHMETIC_FIXED_POINT,
  TESTGEN_ARITHMETIC_FLOAT64
} testgen_arithmetic;

/* Positions in `inputs`. */
enum {
  TESTGEN_ADD_INPUT,
  TESTGEN_ADD_INPUT2
};

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
  /* Of both inputs, less their zero points. */
  int32_t left_shift;
  /* Q31. Zero for float32. */
  int32_t input_multiplier;
  /* Positive is a left shift. */
  int32_t input_shift;
  /* Q31. Zero for float32. */
  int32_t input2_multiplier;
  /* Positive is a left shift. */
  int32_t input2_shift;
} testgen_add_params;

TESTGEN_API testgen_status testgen_add(
    const testgen_call* call, const testgen_add_params* params);

typedef struct {
  /* The window's height and width. */
  int32_t kernel[2];
  /* Step between windows: height, width. */
  int32_t stride[2];
  /* The rule that gave `pads`. */
  testgen_padding padding;
  /* Top, bottom, left, right. */
  int32_t pads[4];
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
} testgen_average_pool2d_params;

TESTGEN_API testgen_status testgen_average_pool2d(
    const testgen_call* call, const testgen_average_pool2d_params* params);

typedef struct {
  /* From 0. */
  int32_t axis;
} testgen_concatenation_params;

TESTGEN_API testgen_status testgen_concatenation(
    const testgen_call* call, const testgen_concatenation_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_CONV2D_INPUT,
  TESTGEN_CONV2D_FILTER,
  TESTGEN_CONV2D_BIAS
};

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

/* Positions in `inputs`. */
enum {
  TESTGEN_DEPTHWISE_CONV2D_INPUT,
  TESTGEN_DEPTHWISE_CONV2D_FILTER,
  TESTGEN_DEPTHWISE_CONV2D_BIAS
};

typedef struct {
  /* Step between windows: height, width. */
  int32_t stride[2];
  /* Step between a window's taps: height, width. */
  int32_t dilation[2];
  /* The rule that gave `pads`. */
  testgen_padding padding;
  /* Top, bottom, left, right. */
  int32_t pads[4];
  /* Output channels for each input channel. */
  int32_t depth_multiplier;
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31, for each output channel. None for float32. */
  const int32_t* multiplier;
  /* For each output channel; positive is a left shift. */
  const int32_t* shift;
} testgen_depthwise_conv2d_params;

TESTGEN_API testgen_status testgen_depthwise_conv2d(
    const testgen_call* call, const testgen_depthwise_conv2d_params* params);

typedef struct {
  /* The formula back to a value. */
  testgen_decoding decoding;
  /* by_maximum: for each scale, the value of the highest code. */
  const float* maximum;
  /* The lowest and highest code in use. */
  int32_t codes[2];
  /* The axis that the scales run along, or -1 for a single scale. */
  int32_t axis;
  /* 0, or how many of a channel's values share a scale. */
  int32_t group_size;
  /* Of a small float. */
  int32_t exponent_bits;
  /* Of a small float. */
  int32_t mantissa_bits;
  /* Two 4-bit floats in each byte, the low nibble first. */
  int32_t packed;
} testgen_dequantize_params;

TESTGEN_API testgen_status testgen_dequantize(
    const testgen_call* call, const testgen_dequantize_params* params);

typedef struct {
  /* The formula from a value to its code. */
  testgen_encoding encoding;
  /* For each scale, in the formulas that multiply. */
  const float* reciprocal;
  /* The formula back to a value. */
  testgen_decoding decoding;
  /* by_maximum: for each scale, the value of the highest code. */
  const float* maximum;
  /* The lowest and highest code in use. */
  int32_t codes[2];
  /* The axis that the scales run along, or -1 for a single scale. */
  int32_t axis;
  /* 0, or how many of a channel's values share a scale. */
  int32_t group_size;
  /* Of a small float. */
  int32_t exponent_bits;
  /* Of a small float. */
  int32_t mantissa_bits;
  /* One, or one for each channel or group. */
  const float* scale;
  /* For each scale. */
  const int32_t* zero_point;
} testgen_fake_quant_params;

TESTGEN_API testgen_status testgen_fake_quant(
    const testgen_call* call, const testgen_fake_quant_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_FULLY_CONNECTED_INPUT,
  TESTGEN_FULLY_CONNECTED_FILTER,
  TESTGEN_FULLY_CONNECTED_BIAS
};

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31, for each output channel. None for float32. */
  const int32_t* multiplier;
  /* For each output channel; positive is a left shift. */
  const int32_t* shift;
} testgen_fully_connected_params;

TESTGEN_API testgen_status testgen_fully_connected(
    const testgen_call* call, const testgen_fully_connected_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_GREATER_INPUT,
  TESTGEN_GREATER_INPUT2
};

typedef struct {
  /* Of both inputs, less their zero points. */
  int32_t left_shift;
  /* Q31. Zero for float32. */
  int32_t input_multiplier;
  /* Positive is a left shift. */
  int32_t input_shift;
  /* Q31. Zero for float32. */
  int32_t input2_multiplier;
  /* Positive is a left shift. */
  int32_t input2_shift;
} testgen_greater_params;

TESTGEN_API testgen_status testgen_greater(
    const testgen_call* call, const testgen_greater_params* params);

typedef struct {
  /* Q15. From 128 x the centred input to the output. */
  int32_t output_multiplier;
  /* Negative is a right shift. It is never positive. */
  int32_t output_shift;
  /* Q15. From 128 x the centred input to x / 3 in Q15. */
  int32_t gate_multiplier;
  /* Positive is a left shift. */
  int32_t gate_shift;
} testgen_hard_swish_params;

TESTGEN_API testgen_status testgen_hard_swish(
    const testgen_call* call, const testgen_hard_swish_params* params);

typedef struct {
  /* The slope below zero. */
  float alpha;
  /* Q31. Zero for float32. */
  int32_t above_multiplier;
  /* Positive is a left shift. */
  int32_t above_shift;
  /* Q31. Zero for float32. */
  int32_t below_multiplier;
  /* Positive is a left shift. */
  int32_t below_shift;
} testgen_leaky_relu_params;

TESTGEN_API testgen_status testgen_leaky_relu(
    const testgen_call* call, const testgen_leaky_relu_params* params);

typedef struct {
  /* int8: Q31, to Q4.27. int16: whole, to 1/12288. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
  /* int8: inputs this far from the zero point saturate. */
  int32_t radius;
} testgen_logistic_params;

TESTGEN_API testgen_status testgen_logistic(
    const testgen_call* call, const testgen_logistic_params* params);

typedef struct {
  /* The window's height and width. */
  int32_t kernel[2];
  /* Step between windows: height, width. */
  int32_t stride[2];
  /* The rule that gave `pads`. */
  testgen_padding padding;
  /* Top, bottom, left, right. */
  int32_t pads[4];
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
} testgen_max_pool2d_params;

TESTGEN_API testgen_status testgen_max_pool2d(
    const testgen_call* call, const testgen_max_pool2d_params* params);

typedef struct {
  /* Rising, from 0. */
  const int32_t* axes;
  /* How many there are. */
  int32_t axis_count;
  /* Keep them, with size 1. */
  int32_t keep_dims;
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
} testgen_mean_params;

TESTGEN_API testgen_status testgen_mean(
    const testgen_call* call, const testgen_mean_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_MUL_INPUT,
  TESTGEN_MUL_INPUT2
};

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
} testgen_mul_params;

TESTGEN_API testgen_status testgen_mul(
    const testgen_call* call, const testgen_mul_params* params);

typedef struct {
  /* Before and after each axis. */
  const int32_t* paddings;
} testgen_pad_params;

TESTGEN_API testgen_status testgen_pad(
    const testgen_call* call, const testgen_pad_params* params);

typedef struct {
  /* The formula from a value to its code. */
  testgen_encoding encoding;
  /* For each scale, in the formulas that multiply. */
  const float* reciprocal;
  /* The lowest and highest code in use. */
  int32_t codes[2];
  /* The axis that the scales run along, or -1 for a single scale. */
  int32_t axis;
  /* 0, or how many of a channel's values share a scale. */
  int32_t group_size;
  /* Of a small float. */
  int32_t exponent_bits;
  /* Of a small float. */
  int32_t mantissa_bits;
  /* Two 4-bit floats in each byte, the low nibble first. */
  int32_t packed;
} testgen_quantize_params;

TESTGEN_API testgen_status testgen_quantize(
    const testgen_call* call, const testgen_quantize_params* params);

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
} testgen_relu_params;

TESTGEN_API testgen_status testgen_relu(
    const testgen_call* call, const testgen_relu_params* params);

typedef struct {
  /* The multiplier and shift; or input scale / output scale in float64, with ties to even. */
  testgen_arithmetic arithmetic;
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
} testgen_requantize_params;

TESTGEN_API testgen_status testgen_requantize(
    const testgen_call* call, const testgen_requantize_params* params);

typedef struct {
  /* The output's. */
  const int32_t* shape;
} testgen_reshape_params;

TESTGEN_API testgen_status testgen_reshape(
    const testgen_call* call, const testgen_reshape_params* params);

typedef struct {
  /* Inputs are multiplied by it first. */
  float beta;
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
  /* int8: inputs further below their row's largest give 0. */
  int32_t diff_min;
} testgen_softmax_params;

TESTGEN_API testgen_status testgen_softmax(
    const testgen_call* call, const testgen_softmax_params* params);

typedef struct {
  /* How many outputs there are. */
  int32_t num_splits;
  /* From 0. */
  int32_t axis;
} testgen_split_params;

TESTGEN_API testgen_status testgen_split(
    const testgen_call* call, const testgen_split_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_SUB_INPUT,
  TESTGEN_SUB_INPUT2
};

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
  /* Of both inputs, less their zero points. */
  int32_t left_shift;
  /* Q31. Zero for float32. */
  int32_t input_multiplier;
  /* Positive is a left shift. */
  int32_t input_shift;
  /* Q31. Zero for float32. */
  int32_t input2_multiplier;
  /* Positive is a left shift. */
  int32_t input2_shift;
} testgen_sub_params;

TESTGEN_API testgen_status testgen_sub(
    const testgen_call* call, const testgen_sub_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_SVDF_INPUT,
  TESTGEN_SVDF_FEATURE_WEIGHTS,
  TESTGEN_SVDF_TIME_WEIGHTS,
  TESTGEN_SVDF_BIAS
};

typedef struct {
  /* Filters for each unit of the output. */
  int32_t rank;
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31. Zero for float32. */
  int32_t feature_multiplier;
  /* Positive is a left shift. */
  int32_t feature_shift;
  /* Q31. Zero for float32. */
  int32_t time_multiplier;
  /* Positive is a left shift. */
  int32_t time_shift;
} testgen_svdf_params;

TESTGEN_API testgen_status testgen_svdf(
    const testgen_call* call, const testgen_svdf_params* params);

typedef struct {
  /* int8: Q31, to Q4.27. int16: whole, to 1/12288. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
  /* int8: inputs this far from the zero point saturate. */
  int32_t radius;
} testgen_tanh_params;

TESTGEN_API testgen_status testgen_tanh(
    const testgen_call* call, const testgen_tanh_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_TRANSPOSE_CONV2D_INPUT,
  TESTGEN_TRANSPOSE_CONV2D_FILTER,
  TESTGEN_TRANSPOSE_CONV2D_BIAS
};

typedef struct {
  /* Output pixels from one input pixel to the next: height, width. */
  int32_t stride[2];
  /* The rule that gave `pads`. */
  testgen_padding padding;
  /* Top, bottom, left, right. */
  int32_t pads[4];
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* Bounds of the output: codes, or floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31, for each output channel. None for float32. */
  const int32_t* multiplier;
  /* For each output channel; positive is a left shift. */
  const int32_t* shift;
} testgen_transpose_conv2d_params;

TESTGEN_API testgen_status testgen_transpose_conv2d(
    const testgen_call* call, const testgen_transpose_conv2d_params* params);

/* clang-format on */

#endif /* TESTGEN_OPERATORS_H_ */
