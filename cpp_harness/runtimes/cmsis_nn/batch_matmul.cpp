// CMSIS-NN wants the depth last in both inputs, so this transposes them as TFLite Micro does.
#include "floats.h"

namespace {

using namespace testgen::cmsis;

template <typename T>
struct Operand {
  Operand(const testgen_tensor& tensor, bool depth_is_last, const char* copy_name)
      : dimensions(FourAxes(tensor)), data(Data<T>(tensor)) {
    if (depth_is_last) return;
    const int32_t depth = dimensions.w, lines = dimensions.c;
    T* copy = static_cast<T*>(testgen_memory(copy_name, testgen_bytes(&tensor)));
    for (int32_t i = 0, count = Count(tensor); i < count; ++i) {
      const int32_t within = i % (depth * lines);
      copy[i - within + within % lines * depth + within / lines] = data[i];
    }
    dimensions.w = lines;
    dimensions.c = depth;
    data = copy;
  }

  cmsis_nn_dims dimensions;
  const T* data;
};

#ifndef TESTGEN_LACKS_BATCH_MATMUL
template <typename T, typename Kernel, typename BufferSize>
testgen_status Multiply(Kernel kernel, BufferSize buffer_size, const testgen_call& call,
                        const testgen_batch_matmul_params& params, int32_t highest) {
  const Operand<T> left(call.input, !params.adj_x, "transposed input");
  const Operand<T> right(call.input2, params.adj_y, "transposed input2");
  const cmsis_nn_dims output = FourAxes(call.output);
  const cmsis_nn_fc_params offsets = {-call.input.zero_point[0],
                                      -call.input2.zero_point[0],
                                      call.output.zero_point[0],
                                      {-highest - 1, highest}};
  const cmsis_nn_bmm_params theirs = {false, false, offsets};
  const cmsis_nn_per_tensor_quant_params scale = {params.multiplier, params.shift};
  const cmsis_nn_dims as_filter = {right.dimensions.c, 1, 1, output.c};
  const cmsis_nn_context scratch = Scratch(buffer_size(&as_filter));
  return Run([&] {
    return kernel(&scratch, &theirs, &scale, &left.dimensions, left.data, &right.dimensions,
                  right.data, &output, static_cast<T*>(call.result));
  });
}
#endif

// Unlike the integer kernels, these take the depth in `w` and the lines in `c`.
template <typename Api>
testgen_status InFloats(const testgen_call& call, const testgen_batch_matmul_params& params) {
  typedef typename Api::T T;
  const Operand<T> left(call.input, !params.adj_x, "transposed input");
  const Operand<T> right(call.input2, params.adj_y, "transposed input2");
  const auto swapped = [](cmsis_nn_dims sizes) {
    return cmsis_nn_dims{sizes.n, sizes.h, sizes.c, sizes.w};
  };
  const cmsis_nn_dims lhs = swapped(left.dimensions), rhs = swapped(right.dimensions);
  const cmsis_nn_dims output = FourAxes(call.output);
  const typename Api::MatMulParams theirs = {false, false, BoundsOf<Api>(-INFINITY, INFINITY), {}};
  const cmsis_nn_context scratch = Scratch(Api::MatMulBytes(&theirs, &lhs, &rhs, &output));
  return Run([&] {
    return Api::MatMul(&scratch, &theirs, &lhs, left.data, &rhs, right.data, &output,
                       static_cast<T*>(call.result));
  });
}

}  // namespace

TESTGEN_API testgen_status testgen_batch_matmul(const testgen_call* call,
                                                const testgen_batch_matmul_params* params) {
  TESTGEN_RETURN_IF_FLOAT(InFloats, *call, *params)
#ifdef TESTGEN_LACKS_BATCH_MATMUL
  static_cast<void>(params);
  return TESTGEN_RELEASE_LACKS("arm_batch_matmul_s8 or _s16");
#else
  if (call->input.dtype == TESTGEN_INT16) {
    return Multiply<int16_t>(arm_batch_matmul_s16, arm_fully_connected_s16_get_buffer_size, *call,
                             *params, INT16_MAX);
  }
  return Multiply<int8_t>(arm_batch_matmul_s8, arm_fully_connected_s8_get_buffer_size, *call,
                          *params, INT8_MAX);
#endif
}
