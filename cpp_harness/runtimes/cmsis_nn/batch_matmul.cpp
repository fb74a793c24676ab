// CMSIS-NN wants the depth last in both inputs, so this transposes them as TFLite Micro does.
#include "calls.h"

namespace {

using namespace testgen::cmsis;

cmsis_nn_dims FourDimensions(const testgen_tensor& tensor) {
  int32_t sizes[] = {1, 1, 1, 1};
  for (int32_t axis = 0; axis < tensor.rank; ++axis) {
    sizes[4 - tensor.rank + axis] = tensor.shape[axis];
  }
  return {sizes[0], sizes[1], sizes[2], sizes[3]};
}

template <typename T>
struct Operand {
  Operand(const testgen_tensor& tensor, bool depth_is_last, const char* copy_name)
      : dimensions(FourDimensions(tensor)), data(Data<T>(tensor)) {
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

template <typename T, typename Kernel, typename BufferSize>
testgen_status Multiply(Kernel kernel, BufferSize buffer_size, const testgen_call& call,
                        const testgen_batch_matmul_params& params, int32_t highest) {
  const Operand<T> left(call.input, !params.adj_x, "transposed input");
  const Operand<T> right(call.input2, params.adj_y, "transposed input2");
  const cmsis_nn_dims output = FourDimensions(call.output);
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

}  // namespace

TESTGEN_API testgen_status testgen_batch_matmul(const testgen_call* call,
                                                const testgen_batch_matmul_params* params) {
  if (call->input.dtype == TESTGEN_INT16) {
    return Multiply<int16_t>(arm_batch_matmul_s16, arm_fully_connected_s16_get_buffer_size, *call,
                             *params, INT16_MAX);
  }
  return Multiply<int8_t>(arm_batch_matmul_s8, arm_fully_connected_s8_get_buffer_size, *call,
                          *params, INT8_MAX);
}
