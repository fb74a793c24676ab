// CMSIS-NN's float32 and float16 kernels, which differ only in their names and types.
#ifndef TESTGEN_CMSIS_NN_FLOATS_H_
#define TESTGEN_CMSIS_NN_FLOATS_H_

#include <math.h>

#include "calls.h"

namespace testgen {
namespace cmsis {

#define TESTGEN_FORWARD(name, function)                                          \
  template <typename... Arguments>                                               \
  static auto name(Arguments... arguments) -> decltype(function(arguments...)) { \
    return function(arguments...);                                               \
  }

#define TESTGEN_FLOAT_KERNELS(Name, type, suffix)                                              \
  struct Name {                                                                                \
    typedef type T;                                                                            \
    typedef cmsis_nn_activation_##suffix Bounds;                                               \
    typedef cmsis_nn_conv_params_##suffix ConvParams;                                          \
    typedef cmsis_nn_dw_conv_params_##suffix DepthwiseParams;                                  \
    typedef cmsis_nn_transpose_conv_params_##suffix TransposedParams;                          \
    typedef cmsis_nn_pool_params_##suffix PoolParams;                                          \
    typedef cmsis_nn_fc_params_##suffix DenseParams;                                           \
    typedef cmsis_nn_bmm_params_##suffix MatMulParams;                                         \
    typedef cmsis_nn_transpose_params_##suffix TransposeParams;                                \
    TESTGEN_FORWARD(Conv, arm_convolve_wrapper_##suffix)                                       \
    TESTGEN_FORWARD(ConvBytes, arm_convolve_wrapper_##suffix##_get_buffer_size)                \
    TESTGEN_FORWARD(Depthwise, arm_depthwise_conv_wrapper_##suffix)                            \
    TESTGEN_FORWARD(DepthwiseBytes, arm_depthwise_conv_wrapper_##suffix##_get_buffer_size)     \
    TESTGEN_FORWARD(Transposed, arm_transpose_conv_wrapper_##suffix)                           \
    TESTGEN_FORWARD(TransposedBytes, arm_transpose_conv_##suffix##_get_buffer_size)            \
    TESTGEN_FORWARD(ReversedBytes, arm_transpose_conv_##suffix##_get_reverse_conv_buffer_size) \
    TESTGEN_FORWARD(Dense, arm_fully_connected_##suffix)                                       \
    TESTGEN_FORWARD(DenseBytes, arm_fully_connected_##suffix##_get_buffer_size)                \
    TESTGEN_FORWARD(MatMul, arm_batch_matmul_##suffix)                                         \
    TESTGEN_FORWARD(MatMulBytes, arm_batch_matmul_##suffix##_get_buffer_size)                  \
    TESTGEN_FORWARD(MaxPool, arm_max_pool_##suffix)                                            \
    TESTGEN_FORWARD(AveragePool, arm_avg_pool_##suffix)                                        \
    TESTGEN_FORWARD(Activation, arm_nn_activation_##suffix)                                    \
    TESTGEN_FORWARD(Add, arm_elementwise_add_##suffix)                                         \
    TESTGEN_FORWARD(Mul, arm_elementwise_mul_##suffix)                                         \
    TESTGEN_FORWARD(Minimum, arm_minimum_##suffix)                                             \
    TESTGEN_FORWARD(Maximum, arm_maximum_##suffix)                                             \
    TESTGEN_FORWARD(Pad, arm_pad_##suffix)                                                     \
    TESTGEN_FORWARD(Reshape, arm_reshape_##suffix)                                             \
    TESTGEN_FORWARD(Transpose, arm_transpose_##suffix)                                         \
    TESTGEN_FORWARD(AppendX, arm_concatenation_##suffix##_x)                                   \
    TESTGEN_FORWARD(AppendY, arm_concatenation_##suffix##_y)                                   \
    TESTGEN_FORWARD(AppendZ, arm_concatenation_##suffix##_z)                                   \
    TESTGEN_FORWARD(AppendW, arm_concatenation_##suffix##_w)                                   \
  };

#if ARM_NN_ENABLE_F32
TESTGEN_FLOAT_KERNELS(Float32, float, f32)
#define TESTGEN_IN_FLOAT32(...) __VA_ARGS__
#else
#define TESTGEN_IN_FLOAT32(...) \
  testgen_because(TESTGEN_UNSUPPORTED, "this library was built without ARM_NN_ENABLE_F32")
#endif

#if ARM_NN_ENABLE_F16
TESTGEN_FLOAT_KERNELS(Float16, float16_t, f16)
#define TESTGEN_IN_FLOAT16(...) __VA_ARGS__
#else
#define TESTGEN_IN_FLOAT16(...) \
  testgen_because(TESTGEN_UNSUPPORTED, "this library was built without ARM_NN_ENABLE_F16")
#endif

// Where the library has no floats, templates must not name what only those headers declare.
#if ARM_NN_ENABLE_F32 || ARM_NN_ENABLE_F16
#define TESTGEN_HAS_FLOAT_KERNELS
#endif

// For a float case, returns what the template `function` gives with that type's kernels.
#define TESTGEN_RETURN_IF_FLOAT(function, ...)                                 \
  if (call->input.dtype == TESTGEN_FLOAT32) {                                  \
    return TESTGEN_IN_FLOAT32(function<testgen::cmsis::Float32>(__VA_ARGS__)); \
  }                                                                            \
  if (call->input.dtype == TESTGEN_FLOAT16) {                                  \
    return TESTGEN_IN_FLOAT16(function<testgen::cmsis::Float16>(__VA_ARGS__)); \
  }

// The ends of float32 stand for no bound.
template <typename Api>
typename Api::Bounds BoundsOf(float low, float high) {
  typedef typename Api::T T;
  const float kLargest = 3.4e38f;
  return {static_cast<T>(low < -kLargest ? -INFINITY : low),
          static_cast<T>(high > kLargest ? INFINITY : high)};
}

template <typename Api, typename Theirs, typename Params>
Theirs WithFloatWindow(const Params& params) {
  Theirs theirs = {};
  theirs.stride = Tile(params.stride);
  theirs.padding = {params.pads[2], params.pads[0]};
  theirs.activation = BoundsOf<Api>(params.clamp_float[0], params.clamp_float[1]);
  return theirs;
}

// The operands of a convolution, as its kernels take them.
template <typename Api>
struct FloatOperands {
  typedef typename Api::T T;
  explicit FloatOperands(const testgen_call& call)
      : input(Dimensions(call.input)),
        filter(Dimensions(call.filter)),
        output(Dimensions(call.output)),
        biases{1, 1, 1, output.c},
        image(Data<T>(call.input)),
        weights(Data<T>(call.filter)),
        bias(Data<T>(call.bias)),
        result(static_cast<T*>(call.result)) {}

  const cmsis_nn_dims input, filter, output, biases;
  const T *image, *weights, *bias;
  T* result;
};

template <typename Api, typename Params>
testgen_status PoolFloats(const testgen_call& call, const Params& params, bool averages) {
  typedef typename Api::T T;
  const auto pool = WithFloatWindow<Api, typename Api::PoolParams>(params);
  const cmsis_nn_dims input = Dimensions(call.input), output = Dimensions(call.output);
  const cmsis_nn_dims filter = {1, params.kernel[0], params.kernel[1], 1};
  const cmsis_nn_context none = {nullptr, 0};
  const T* image = Data<T>(call.input);
  T* result = static_cast<T*>(call.result);
  return Run([&] {
    return averages ? Api::AveragePool(&none, &pool, &input, image, &filter, &output, result)
                    : Api::MaxPool(&none, &pool, &input, image, &filter, &output, result);
  });
}

template <typename Api, typename Params>
testgen_status CombineFloats(const testgen_call& call, const Params& params, bool multiplies) {
  typedef typename Api::T T;
  const auto bounds = BoundsOf<Api>(params.clamp_float[0], params.clamp_float[1]);
  const T *first = Data<T>(call.input), *second = Data<T>(call.input2);
  T* result = static_cast<T*>(call.result);
  const int32_t count = Count(call.output);
  return Run([&] {
    return multiplies ? Api::Mul(first, second, result, bounds.min, bounds.max, count)
                      : Api::Add(first, second, result, bounds.min, bounds.max, count);
  });
}

template <typename Api, typename Type>
testgen_status ActivateFloats(const testgen_call& call, Type type, float slope = 0) {
  typedef typename Api::T T;
  return Run([&] {
    return Api::Activation(Data<T>(call.input), static_cast<T*>(call.result), Count(call.input),
                           type, static_cast<T>(slope));
  });
}

}  // namespace cmsis
}  // namespace testgen

#endif  // TESTGEN_CMSIS_NN_FLOATS_H_
