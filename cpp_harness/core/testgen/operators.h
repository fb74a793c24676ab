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
  TESTGEN_MIRROR_PAD_MODE_REFLECT,
  TESTGEN_MIRROR_PAD_MODE_SYMMETRIC
} testgen_mirror_pad_mode;

typedef enum {
  TESTGEN_ARITHMETIC_FIXED_POINT,
  TESTGEN_ARITHMETIC_FLOAT64
} testgen_arithmetic;

typedef struct {
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
} testgen_abs_params;

TESTGEN_API testgen_status testgen_abs(
    const testgen_call* call, const testgen_abs_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_ADD_INPUT,
  TESTGEN_ADD_INPUT2
};

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* The bounds of the output, as codes, or as floats for float32. */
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
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
  /* Of every input, less its zero point. */
  int32_t left_shift;
  /* Q31. Zero for float32. */
  int32_t input_multiplier;
  /* Positive is a left shift. */
  int32_t input_shift;
} testgen_add_n_params;

TESTGEN_API testgen_status testgen_add_n(
    const testgen_call* call, const testgen_add_n_params* params);

typedef struct {
  /* From 0. */
  int32_t axis;
} testgen_arg_max_params;

TESTGEN_API testgen_status testgen_arg_max(
    const testgen_call* call, const testgen_arg_max_params* params);

typedef struct {
  /* From 0. */
  int32_t axis;
} testgen_arg_min_params;

TESTGEN_API testgen_status testgen_arg_min(
    const testgen_call* call, const testgen_arg_min_params* params);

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
  /* The bounds of the output, as codes, or as floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* A last window may overhang the pads, as in PyTorch. */
  int32_t ceil_mode;
  /* The pads count as real zeros. An overhang never does. */
  int32_t count_padding;
} testgen_average_pool2d_params;

TESTGEN_API testgen_status testgen_average_pool2d(
    const testgen_call* call, const testgen_average_pool2d_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_BATCH_MATMUL_INPUT,
  TESTGEN_BATCH_MATMUL_INPUT2
};

typedef struct {
  /* The first input is transposed: depth x rows. */
  int32_t adj_x;
  /* The second input is transposed: columns x depth. */
  int32_t adj_y;
  /* The second input is part of the model, so a kernel may prepare it once. */
  int32_t constant_input2;
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
} testgen_batch_matmul_params;

TESTGEN_API testgen_status testgen_batch_matmul(
    const testgen_call* call, const testgen_batch_matmul_params* params);

typedef struct {
  /* A block's size on each axis between the batch and the channels. */
  const int32_t* block_shape;
  /* Before and after each axis between the batch and the channels. */
  const int32_t* crops;
} testgen_batch_to_space_nd_params;

TESTGEN_API testgen_status testgen_batch_to_space_nd(
    const testgen_call* call, const testgen_batch_to_space_nd_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_BROADCAST_ARGS_INPUT,
  TESTGEN_BROADCAST_ARGS_INPUT2
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_broadcast_args_params;

TESTGEN_API testgen_status testgen_broadcast_args(
    const testgen_call* call, const testgen_broadcast_args_params* params);

typedef struct {
  /* The output's. */
  const int32_t* shape;
} testgen_broadcast_to_params;

TESTGEN_API testgen_status testgen_broadcast_to(
    const testgen_call* call, const testgen_broadcast_to_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_cast_params;

TESTGEN_API testgen_status testgen_cast(
    const testgen_call* call, const testgen_cast_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_ceil_params;

TESTGEN_API testgen_status testgen_ceil(
    const testgen_call* call, const testgen_ceil_params* params);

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
  /* The bounds of the output, as codes, or as floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31, for each output channel. None for float32. */
  const int32_t* multiplier;
  /* For each output channel; positive is a left shift. */
  const int32_t* shift;
} testgen_conv2d_params;

TESTGEN_API testgen_status testgen_conv2d(
    const testgen_call* call, const testgen_conv2d_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_cos_params;

TESTGEN_API testgen_status testgen_cos(
    const testgen_call* call, const testgen_cos_params* params);

typedef struct {
  /* From 0. */
  int32_t axis;
  /* Leave each element out of its own sum. */
  int32_t exclusive;
  /* Sum from the last element to the first. */
  int32_t reverse;
  /* Of a scaled sum, between the two steps of double rounding. */
  int32_t fraction_bits;
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
} testgen_cumsum_params;

TESTGEN_API testgen_status testgen_cumsum(
    const testgen_call* call, const testgen_cumsum_params* params);

typedef struct {
  /* The height and width of a block. */
  int32_t block_size;
} testgen_depth_to_space_params;

TESTGEN_API testgen_status testgen_depth_to_space(
    const testgen_call* call, const testgen_depth_to_space_params* params);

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
  /* The bounds of the output, as codes, or as floats for float32. */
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

/* Positions in `inputs`. */
enum {
  TESTGEN_DIV_INPUT,
  TESTGEN_DIV_INPUT2
};

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* The bounds of the output, as codes, or as floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31. Zero for float32. */
  int32_t quotient_multiplier;
  /* Positive is a left shift. */
  int32_t quotient_shift;
} testgen_div_params;

TESTGEN_API testgen_status testgen_div(
    const testgen_call* call, const testgen_div_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_DYNAMIC_UPDATE_SLICE_INPUT,
  TESTGEN_DYNAMIC_UPDATE_SLICE_UPDATE,
  TESTGEN_DYNAMIC_UPDATE_SLICE_START_INDICES
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_dynamic_update_slice_params;

TESTGEN_API testgen_status testgen_dynamic_update_slice(
    const testgen_call* call, const testgen_dynamic_update_slice_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_elu_params;

TESTGEN_API testgen_status testgen_elu(
    const testgen_call* call, const testgen_elu_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_EMBEDDING_LOOKUP_INPUT,
  TESTGEN_EMBEDDING_LOOKUP_INDICES
};

typedef struct {
  /* Give the rows of an int8 table as float32. */
  int32_t dequantize;
} testgen_embedding_lookup_params;

TESTGEN_API testgen_status testgen_embedding_lookup(
    const testgen_call* call, const testgen_embedding_lookup_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_EQUAL_INPUT,
  TESTGEN_EQUAL_INPUT2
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
} testgen_equal_params;

TESTGEN_API testgen_status testgen_equal(
    const testgen_call* call, const testgen_equal_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_exp_params;

TESTGEN_API testgen_status testgen_exp(
    const testgen_call* call, const testgen_exp_params* params);

typedef struct {
  /* From 0. */
  int32_t axis;
} testgen_expand_dims_params;

TESTGEN_API testgen_status testgen_expand_dims(
    const testgen_call* call, const testgen_expand_dims_params* params);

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

typedef struct {
  /* The output's shape. */
  const int32_t* dims;
} testgen_fill_params;

TESTGEN_API testgen_status testgen_fill(
    const testgen_call* call, const testgen_fill_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_floor_params;

TESTGEN_API testgen_status testgen_floor(
    const testgen_call* call, const testgen_floor_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_FLOOR_DIV_INPUT,
  TESTGEN_FLOOR_DIV_INPUT2
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_floor_div_params;

TESTGEN_API testgen_status testgen_floor_div(
    const testgen_call* call, const testgen_floor_div_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_FLOOR_MOD_INPUT,
  TESTGEN_FLOOR_MOD_INPUT2
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_floor_mod_params;

TESTGEN_API testgen_status testgen_floor_mod(
    const testgen_call* call, const testgen_floor_mod_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_FULLY_CONNECTED_INPUT,
  TESTGEN_FULLY_CONNECTED_FILTER,
  TESTGEN_FULLY_CONNECTED_BIAS
};

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* The bounds of the output, as codes, or as floats for float32. */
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
  TESTGEN_GATHER_INPUT,
  TESTGEN_GATHER_INDICES
};

typedef struct {
  /* From 0. */
  int32_t axis;
  /* How many leading axes the indices share with the input. */
  int32_t batch_dims;
} testgen_gather_params;

TESTGEN_API testgen_status testgen_gather(
    const testgen_call* call, const testgen_gather_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_GATHER_ND_INPUT,
  TESTGEN_GATHER_ND_INDICES
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_gather_nd_params;

TESTGEN_API testgen_status testgen_gather_nd(
    const testgen_call* call, const testgen_gather_nd_params* params);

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

/* Positions in `inputs`. */
enum {
  TESTGEN_GREATER_EQUAL_INPUT,
  TESTGEN_GREATER_EQUAL_INPUT2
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
} testgen_greater_equal_params;

TESTGEN_API testgen_status testgen_greater_equal(
    const testgen_call* call, const testgen_greater_equal_params* params);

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
  char unused; /* C has no empty struct. */
} testgen_l2_normalization_params;

TESTGEN_API testgen_status testgen_l2_normalization(
    const testgen_call* call, const testgen_l2_normalization_params* params);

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
  /* The bounds of the output, as codes, or as floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
} testgen_l2_pool_2d_params;

TESTGEN_API testgen_status testgen_l2_pool_2d(
    const testgen_call* call, const testgen_l2_pool_2d_params* params);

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

/* Positions in `inputs`. */
enum {
  TESTGEN_LESS_INPUT,
  TESTGEN_LESS_INPUT2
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
} testgen_less_params;

TESTGEN_API testgen_status testgen_less(
    const testgen_call* call, const testgen_less_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_LESS_EQUAL_INPUT,
  TESTGEN_LESS_EQUAL_INPUT2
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
} testgen_less_equal_params;

TESTGEN_API testgen_status testgen_less_equal(
    const testgen_call* call, const testgen_less_equal_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_log_params;

TESTGEN_API testgen_status testgen_log(
    const testgen_call* call, const testgen_log_params* params);

typedef struct {
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
  /* int8: inputs further below their row's largest give the lowest code. */
  int32_t diff_min;
} testgen_log_softmax_params;

TESTGEN_API testgen_status testgen_log_softmax(
    const testgen_call* call, const testgen_log_softmax_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_LOGICAL_AND_INPUT,
  TESTGEN_LOGICAL_AND_INPUT2
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_logical_and_params;

TESTGEN_API testgen_status testgen_logical_and(
    const testgen_call* call, const testgen_logical_and_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_logical_not_params;

TESTGEN_API testgen_status testgen_logical_not(
    const testgen_call* call, const testgen_logical_not_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_LOGICAL_OR_INPUT,
  TESTGEN_LOGICAL_OR_INPUT2
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_logical_or_params;

TESTGEN_API testgen_status testgen_logical_or(
    const testgen_call* call, const testgen_logical_or_params* params);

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

/* Positions in `states`. */
enum {
  TESTGEN_LSTM_HIDDEN_STATE,
  TESTGEN_LSTM_CELL_STATE
};

/* Positions in `inputs`. */
enum {
  TESTGEN_LSTM_INPUT,
  TESTGEN_LSTM_INPUT_TO_INPUT_WEIGHTS,
  TESTGEN_LSTM_INPUT_TO_FORGET_WEIGHTS,
  TESTGEN_LSTM_INPUT_TO_CELL_WEIGHTS,
  TESTGEN_LSTM_INPUT_TO_OUTPUT_WEIGHTS,
  TESTGEN_LSTM_RECURRENT_TO_INPUT_WEIGHTS,
  TESTGEN_LSTM_RECURRENT_TO_FORGET_WEIGHTS,
  TESTGEN_LSTM_RECURRENT_TO_CELL_WEIGHTS,
  TESTGEN_LSTM_RECURRENT_TO_OUTPUT_WEIGHTS,
  TESTGEN_LSTM_INPUT_GATE_BIAS,
  TESTGEN_LSTM_FORGET_GATE_BIAS,
  TESTGEN_LSTM_CELL_GATE_BIAS,
  TESTGEN_LSTM_OUTPUT_GATE_BIAS
};

typedef struct {
  /* The input and output have time before batch. */
  int32_t time_major;
  /* The largest magnitude of the cell. 0 is no limit. */
  float cell_clip;
  /* Q31. Zero for float32. */
  int32_t input_to_input_multiplier;
  /* Positive is a left shift. */
  int32_t input_to_input_shift;
  /* Q31. Zero for float32. */
  int32_t input_to_forget_multiplier;
  /* Positive is a left shift. */
  int32_t input_to_forget_shift;
  /* Q31. Zero for float32. */
  int32_t input_to_cell_multiplier;
  /* Positive is a left shift. */
  int32_t input_to_cell_shift;
  /* Q31. Zero for float32. */
  int32_t input_to_output_multiplier;
  /* Positive is a left shift. */
  int32_t input_to_output_shift;
  /* Q31. Zero for float32. */
  int32_t recurrent_to_input_multiplier;
  /* Positive is a left shift. */
  int32_t recurrent_to_input_shift;
  /* Q31. Zero for float32. */
  int32_t recurrent_to_forget_multiplier;
  /* Positive is a left shift. */
  int32_t recurrent_to_forget_shift;
  /* Q31. Zero for float32. */
  int32_t recurrent_to_cell_multiplier;
  /* Positive is a left shift. */
  int32_t recurrent_to_cell_shift;
  /* Q31. Zero for float32. */
  int32_t recurrent_to_output_multiplier;
  /* Positive is a left shift. */
  int32_t recurrent_to_output_shift;
  /* Q31. Zero for float32. */
  int32_t kept_multiplier;
  /* Positive is a left shift. */
  int32_t kept_shift;
  /* Q31. Zero for float32. */
  int32_t added_multiplier;
  /* Positive is a left shift. */
  int32_t added_shift;
  /* Q31. Zero for float32. */
  int32_t hidden_multiplier;
  /* Positive is a left shift. */
  int32_t hidden_shift;
  /* The cell state's scale is 2 to this power. */
  int32_t cell_scale_power;
  /* In the cell's codes. It holds if cell_clip > 0. */
  int32_t quantized_cell_clip;
} testgen_lstm_params;

TESTGEN_API testgen_status testgen_lstm(
    const testgen_call* call, const testgen_lstm_params* params);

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
  /* The bounds of the output, as codes, or as floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
} testgen_max_pool2d_params;

TESTGEN_API testgen_status testgen_max_pool2d(
    const testgen_call* call, const testgen_max_pool2d_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_MAXIMUM_INPUT,
  TESTGEN_MAXIMUM_INPUT2
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_maximum_params;

TESTGEN_API testgen_status testgen_maximum(
    const testgen_call* call, const testgen_maximum_params* params);

typedef struct {
  /* Rising, from 0. */
  const int32_t* axes;
  /* How many there are. */
  int32_t axis_count;
  /* Keep the reduced axes, with size 1. */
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
  TESTGEN_MINIMUM_INPUT,
  TESTGEN_MINIMUM_INPUT2
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_minimum_params;

TESTGEN_API testgen_status testgen_minimum(
    const testgen_call* call, const testgen_minimum_params* params);

typedef struct {
  /* Before and after each axis. */
  const int32_t* paddings;
  /* reflect leaves the edge out, and symmetric repeats it. */
  testgen_mirror_pad_mode mode;
} testgen_mirror_pad_params;

TESTGEN_API testgen_status testgen_mirror_pad(
    const testgen_call* call, const testgen_mirror_pad_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_MUL_INPUT,
  TESTGEN_MUL_INPUT2
};

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* The bounds of the output, as codes, or as floats for float32. */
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
  char unused; /* C has no empty struct. */
} testgen_neg_params;

TESTGEN_API testgen_status testgen_neg(
    const testgen_call* call, const testgen_neg_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_NOT_EQUAL_INPUT,
  TESTGEN_NOT_EQUAL_INPUT2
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
} testgen_not_equal_params;

TESTGEN_API testgen_status testgen_not_equal(
    const testgen_call* call, const testgen_not_equal_params* params);

typedef struct {
  /* From 0. */
  int32_t axis;
} testgen_pack_params;

TESTGEN_API testgen_status testgen_pack(
    const testgen_call* call, const testgen_pack_params* params);

typedef struct {
  /* Before and after each axis. */
  const int32_t* paddings;
} testgen_pad_params;

TESTGEN_API testgen_status testgen_pad(
    const testgen_call* call, const testgen_pad_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_PADV2_INPUT,
  TESTGEN_PADV2_PAD_VALUE
};

typedef struct {
  /* Before and after each axis. */
  const int32_t* paddings;
} testgen_padv2_params;

TESTGEN_API testgen_status testgen_padv2(
    const testgen_call* call, const testgen_padv2_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_PRELU_INPUT,
  TESTGEN_PRELU_ALPHA
};

typedef struct {
  /* Q31. Zero for float32. */
  int32_t above_multiplier;
  /* Positive is a left shift. */
  int32_t above_shift;
  /* Q31. Zero for float32. */
  int32_t below_multiplier;
  /* Positive is a left shift. */
  int32_t below_shift;
} testgen_prelu_params;

TESTGEN_API testgen_status testgen_prelu(
    const testgen_call* call, const testgen_prelu_params* params);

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
  /* Rising, from 0. */
  const int32_t* axes;
  /* How many there are. */
  int32_t axis_count;
  /* Keep the reduced axes, with size 1. */
  int32_t keep_dims;
} testgen_reduce_all_params;

TESTGEN_API testgen_status testgen_reduce_all(
    const testgen_call* call, const testgen_reduce_all_params* params);

typedef struct {
  /* Rising, from 0. */
  const int32_t* axes;
  /* How many there are. */
  int32_t axis_count;
  /* Keep the reduced axes, with size 1. */
  int32_t keep_dims;
} testgen_reduce_max_params;

TESTGEN_API testgen_status testgen_reduce_max(
    const testgen_call* call, const testgen_reduce_max_params* params);

typedef struct {
  /* Rising, from 0. */
  const int32_t* axes;
  /* How many there are. */
  int32_t axis_count;
  /* Keep the reduced axes, with size 1. */
  int32_t keep_dims;
} testgen_reduce_min_params;

TESTGEN_API testgen_status testgen_reduce_min(
    const testgen_call* call, const testgen_reduce_min_params* params);

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* The bounds of the output, as codes, or as floats for float32. */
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
  /* The output's height and width. */
  int32_t size[2];
  /* Line up the corner pixels of the two images. */
  int32_t align_corners;
  /* Take each pixel to lie at its centre. */
  int32_t half_pixel_centers;
} testgen_resize_bilinear_params;

TESTGEN_API testgen_status testgen_resize_bilinear(
    const testgen_call* call, const testgen_resize_bilinear_params* params);

typedef struct {
  /* The output's height and width. */
  int32_t size[2];
  /* Line up the corner pixels of the two images. */
  int32_t align_corners;
  /* Take each pixel to lie at its centre. */
  int32_t half_pixel_centers;
} testgen_resize_nearest_neighbor_params;

TESTGEN_API testgen_status testgen_resize_nearest_neighbor(
    const testgen_call* call, const testgen_resize_nearest_neighbor_params* params);

typedef struct {
  /* Rising, from 0. */
  const int32_t* axes;
  /* How many there are. */
  int32_t axis_count;
} testgen_reverse_v2_params;

TESTGEN_API testgen_status testgen_reverse_v2(
    const testgen_call* call, const testgen_reverse_v2_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_round_params;

TESTGEN_API testgen_status testgen_round(
    const testgen_call* call, const testgen_round_params* params);

typedef struct {
  /* Q31. Zero for float32. */
  int32_t root_multiplier;
  /* Positive is a left shift. */
  int32_t root_shift;
} testgen_rsqrt_params;

TESTGEN_API testgen_status testgen_rsqrt(
    const testgen_call* call, const testgen_rsqrt_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_SELECT_V2_INPUT,
  TESTGEN_SELECT_V2_INPUT2,
  TESTGEN_SELECT_V2_CONDITION
};

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_select_v2_params;

TESTGEN_API testgen_status testgen_select_v2(
    const testgen_call* call, const testgen_select_v2_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_shape_params;

TESTGEN_API testgen_status testgen_shape(
    const testgen_call* call, const testgen_shape_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_sin_params;

TESTGEN_API testgen_status testgen_sin(
    const testgen_call* call, const testgen_sin_params* params);

typedef struct {
  /* The first position on each axis. */
  const int32_t* begin;
  /* How many to take on each axis, or -1 for all that are left. */
  const int32_t* size;
} testgen_slice_params;

TESTGEN_API testgen_status testgen_slice(
    const testgen_call* call, const testgen_slice_params* params);

typedef struct {
  /* The factor by which the inputs are multiplied first. */
  float beta;
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
  /* int8: inputs further below their row's largest give the lowest code. */
  int32_t diff_min;
} testgen_softmax_params;

TESTGEN_API testgen_status testgen_softmax(
    const testgen_call* call, const testgen_softmax_params* params);

typedef struct {
  /* A block's size on each axis between the batch and the channels. */
  const int32_t* block_shape;
  /* Before and after each axis between the batch and the channels. */
  const int32_t* paddings;
} testgen_space_to_batch_nd_params;

TESTGEN_API testgen_status testgen_space_to_batch_nd(
    const testgen_call* call, const testgen_space_to_batch_nd_params* params);

typedef struct {
  /* The height and width of a block. */
  int32_t block_size;
} testgen_space_to_depth_params;

TESTGEN_API testgen_status testgen_space_to_depth(
    const testgen_call* call, const testgen_space_to_depth_params* params);

typedef struct {
  /* How many outputs there are. */
  int32_t num_splits;
  /* From 0. */
  int32_t axis;
} testgen_split_params;

TESTGEN_API testgen_status testgen_split(
    const testgen_call* call, const testgen_split_params* params);

typedef struct {
  /* Each output's size along the axis. One may be -1, for what is left. */
  const int32_t* size_splits;
  /* From 0. */
  int32_t axis;
} testgen_split_v_params;

TESTGEN_API testgen_status testgen_split_v(
    const testgen_call* call, const testgen_split_v_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_sqrt_params;

TESTGEN_API testgen_status testgen_sqrt(
    const testgen_call* call, const testgen_sqrt_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_square_params;

TESTGEN_API testgen_status testgen_square(
    const testgen_call* call, const testgen_square_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_SQUARED_DIFFERENCE_INPUT,
  TESTGEN_SQUARED_DIFFERENCE_INPUT2
};

typedef struct {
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
} testgen_squared_difference_params;

TESTGEN_API testgen_status testgen_squared_difference(
    const testgen_call* call, const testgen_squared_difference_params* params);

typedef struct {
  /* Rising, from 0. */
  const int32_t* squeeze_dims;
  /* How many there are. */
  int32_t axis_count;
} testgen_squeeze_params;

TESTGEN_API testgen_status testgen_squeeze(
    const testgen_call* call, const testgen_squeeze_params* params);

typedef struct {
  /* The first position on each axis. A negative one counts from the end, and all are clamped. */
  const int32_t* begin;
  /* The position to stop before on each axis. A negative one counts from the end, and all are clamped. */
  const int32_t* end;
  /* The step on each axis, which may be negative. */
  const int32_t* strides;
  /* Bit n starts axis n at its first position in stride order. */
  int32_t begin_mask;
  /* Bit n runs axis n through its last position in stride order. */
  int32_t end_mask;
  /* Bit n takes only begin on axis n, and drops it. */
  int32_t shrink_axis_mask;
} testgen_strided_slice_params;

TESTGEN_API testgen_status testgen_strided_slice(
    const testgen_call* call, const testgen_strided_slice_params* params);

/* Positions in `inputs`. */
enum {
  TESTGEN_SUB_INPUT,
  TESTGEN_SUB_INPUT2
};

typedef struct {
  /* Fused activation; `clamp` already includes it. */
  testgen_activation activation;
  /* The bounds of the output, as codes, or as floats for float32. */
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

typedef struct {
  /* Rising, from 0. */
  const int32_t* axes;
  /* How many there are. */
  int32_t axis_count;
  /* Keep the reduced axes, with size 1. */
  int32_t keep_dims;
  /* Q31. Zero for float32. */
  int32_t multiplier;
  /* Positive is a left shift. */
  int32_t shift;
} testgen_sum_params;

TESTGEN_API testgen_status testgen_sum(
    const testgen_call* call, const testgen_sum_params* params);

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
  /* The bounds of the output, as codes, or as floats for float32. */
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

typedef struct {
  /* For each axis of the output, the input's axis, from 0. */
  const int32_t* perm;
} testgen_transpose_params;

TESTGEN_API testgen_status testgen_transpose(
    const testgen_call* call, const testgen_transpose_params* params);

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
  /* The bounds of the output, as codes, or as floats for float32. */
  int32_t clamp[2];
  float clamp_float[2];
  /* Q31, for each output channel. None for float32. */
  const int32_t* multiplier;
  /* For each output channel; positive is a left shift. */
  const int32_t* shift;
} testgen_transpose_conv2d_params;

TESTGEN_API testgen_status testgen_transpose_conv2d(
    const testgen_call* call, const testgen_transpose_conv2d_params* params);

typedef struct {
  /* From 0. */
  int32_t axis;
} testgen_unpack_params;

TESTGEN_API testgen_status testgen_unpack(
    const testgen_call* call, const testgen_unpack_params* params);

typedef struct {
  char unused; /* C has no empty struct. */
} testgen_zeros_like_params;

TESTGEN_API testgen_status testgen_zeros_like(
    const testgen_call* call, const testgen_zeros_like_params* params);

typedef struct {
  /* They run in the model's order. */
  int32_t layer_count;
  /* Of those that are no constants. The lists have an entry for each. */
  int32_t tensor_count;
  /* Its number in the model's file. */
  const int32_t* model_index;
  /* The layer that writes it, or -1 for an input of the model. */
  const int32_t* writer;
  /* `layer_count` for an output of the model, and for a state. */
  const int32_t* last_reader;
  /* Whether it must last from one invoke to the next. */
  const int32_t* is_state;
  /* Its size. */
  const int32_t* bytes;
  /* Its place in the arena, for a runtime that plans none itself. */
  const int32_t* offset;
  /* 1 to judge it by its checksum, 2 by its samples, or else 0. */
  const int32_t* check;
  /* For each invoke, 31 bits of each tensor's CRC-32. */
  const int32_t* checksum;
  /* For each invoke, 16 evenly spread values of each. */
  const float* samples;
  /* Of its samples. */
  const float* tolerance;
  /* For each output of the model. Its inputs come first. */
  const int32_t* output_place;
  /* What those offsets take. */
  int32_t arena_bytes;
  /* About what an interpreter needs for its records of the layers. */
  int32_t record_bytes;
  /* Ample for any one layer. */
  int32_t scratch_bytes;
} testgen_model_params;

TESTGEN_API testgen_status testgen_model(
    const testgen_call* call, const testgen_model_params* params);

/* clang-format on */

#endif /* TESTGEN_OPERATORS_H_ */
