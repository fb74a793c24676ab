// Turns the harness's tensors and params into CMSIS-NN's, and its status back.
#ifndef TESTGEN_CMSIS_NN_CALLS_H_
#define TESTGEN_CMSIS_NN_CALLS_H_

#include "arm_nnfunctions.h"
#include "testgen/operators.h"

namespace testgen {
namespace cmsis {

inline cmsis_nn_dims Dimensions(const testgen_tensor& tensor) {
  return {tensor.shape[0], tensor.shape[1], tensor.shape[2], tensor.shape[3]};
}

// With leading axes of size 1, as broadcasting lines them up.
inline cmsis_nn_dims FourAxes(const testgen_tensor& tensor) {
  int32_t sizes[] = {1, 1, 1, 1};
  for (int32_t axis = 0; axis < tensor.rank; ++axis) {
    sizes[4 - tensor.rank + axis] = tensor.shape[axis];
  }
  return {sizes[0], sizes[1], sizes[2], sizes[3]};
}

inline int32_t Count(const testgen_tensor& tensor) {
  return static_cast<int32_t>(testgen_elements(&tensor));
}

template <typename T>
const T* Data(const testgen_tensor& tensor) {
  return static_cast<const T*>(tensor.data);
}

// Its pairs have the width first.
inline cmsis_nn_tile Tile(const int32_t* pair) { return {pair[1], pair[0]}; }

template <typename Theirs, typename Params>
Theirs WithWindow(const Params& params) {
  Theirs theirs = {};
  theirs.stride = Tile(params.stride);
  theirs.padding = {params.pads[2], params.pads[0]};
  theirs.activation = {params.clamp[0], params.clamp[1]};
  return theirs;
}

template <typename Theirs, typename Params>
Theirs WithOffsets(const testgen_call& call, const Params& params) {
  Theirs theirs = WithWindow<Theirs>(params);
  theirs.input_offset = -call.input.zero_point[0];
  theirs.output_offset = call.output.zero_point[0];
  return theirs;
}

template <typename Params>
cmsis_nn_per_channel_quant_params PerChannel(const Params& params) {
  return {const_cast<int32_t*>(params.multiplier), const_cast<int32_t*>(params.shift)};
}

// Exactly as much as it asked for.
inline cmsis_nn_context Scratch(int32_t bytes) {
  return {testgen_scratch(static_cast<size_t>(bytes < 0 ? 0 : bytes)), bytes};
}

// Skips a case. The TESTGEN_LACKS_ macros come from the headers: see
// testgen/runtimes/cmsis-nn.toml.
#define TESTGEN_RELEASE_LACKS(what) \
  testgen_because(TESTGEN_UNSUPPORTED, "this release of the library has no " what)

// Only the kernel counts toward the cost.
template <typename Kernel>
testgen_status Run(Kernel kernel) {
  testgen_cost_begin();
  const arm_cmsis_nn_status status = kernel();
  testgen_cost_end();
  if (status == ARM_CMSIS_NN_SUCCESS) return TESTGEN_OK;
  return testgen_because(TESTGEN_REFUSED, status == ARM_CMSIS_NN_ARG_ERROR
                                              ? "ARM_CMSIS_NN_ARG_ERROR"
                                              : "ARM_CMSIS_NN_NO_IMPL_ERROR or another failure");
}

// The wrappers of both convolutions differ only in their types.
template <typename T, typename Theirs, typename Params, typename Bias, typename BufferSize,
          typename Kernel>
testgen_status Convolve(BufferSize buffer_size, Kernel kernel, const testgen_call& call,
                        const Params& params, Theirs theirs, const Bias* bias) {
  theirs.dilation = Tile(params.dilation);
  const cmsis_nn_per_channel_quant_params quantization = PerChannel(params);
  const cmsis_nn_dims input = Dimensions(call.input), filter = Dimensions(call.filter);
  const cmsis_nn_dims output = Dimensions(call.output), biases = {1, 1, 1, output.c};
  const cmsis_nn_context scratch = Scratch(buffer_size(&theirs, &input, &filter, &output));
  if (scratch.size < 0) return testgen_because(TESTGEN_REFUSED, "a negative buffer size");
  return Run([&] {
    return kernel(&scratch, &theirs, &quantization, &input, Data<T>(call.input), &filter,
                  Data<int8_t>(call.filter), &biases, bias, &output, static_cast<T*>(call.result));
  });
}

template <typename T, typename Params, typename Kernel>
testgen_status Pool(Kernel kernel, const testgen_call& call, const Params& params, int32_t bytes) {
  const cmsis_nn_pool_params pool = WithWindow<cmsis_nn_pool_params>(params);
  const cmsis_nn_dims input = Dimensions(call.input), output = Dimensions(call.output);
  const cmsis_nn_dims filter = {1, params.kernel[0], params.kernel[1], 1};
  const cmsis_nn_context scratch = Scratch(bytes);
  return Run([&] {
    return kernel(&scratch, &pool, &input, Data<T>(call.input), &filter, &output,
                  static_cast<T*>(call.result));
  });
}

// Before 6.0.0 it gives no status, and counts in 16 bits.
template <typename Type>
testgen_status Activate(void (*kernel)(const int16_t*, int16_t*, uint16_t, uint16_t, Type),
                        Type type, const testgen_call& call, int32_t left_shift) {
  if (Count(call.input) > UINT16_MAX || left_shift < 0) {
    return TESTGEN_RELEASE_LACKS("activation of over 65,535 values, or at a scale below 2^-12");
  }
  return Run([&] {
    kernel(Data<int16_t>(call.input), static_cast<int16_t*>(call.result),
           static_cast<uint16_t>(Count(call.input)), static_cast<uint16_t>(left_shift), type);
    return ARM_CMSIS_NN_SUCCESS;
  });
}

template <typename Type>
testgen_status Activate(arm_cmsis_nn_status (*kernel)(const int16_t*, int16_t*, int32_t, int32_t,
                                                      Type),
                        Type type, const testgen_call& call, int32_t left_shift) {
  return Run([&] {
    return kernel(Data<int16_t>(call.input), static_cast<int16_t*>(call.result), Count(call.input),
                  left_shift, type);
  });
}

// It takes a scale of 2^(left shift - 12), which the multiplier has as 3 x a power of two.
template <typename Type, typename Params>
testgen_status Squash(Type type, const testgen_call& call, const Params& params) {
  int32_t left_shift = params.shift;
  for (int32_t power = params.multiplier / 3; power > 1; power /= 2) ++left_shift;
  return Activate(arm_nn_activation_s16, type, call, left_shift);
}

}  // namespace cmsis
}  // namespace testgen

#endif  // TESTGEN_CMSIS_NN_CALLS_H_
