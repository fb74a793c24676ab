// Products of matrices, which are the last two axes of each input. The other axes broadcast.
#include "output.h"

namespace testgen {
namespace reference {

// One input's matrix, as lines of `depth` values: the first's rows, or the second's columns.
struct Lines {
  // `batch` counts the output's matrices.
  Lines(const testgen_tensor& tensor, const testgen_tensor& output, size_t batch,
        bool depth_is_last) {
    const size_t height = tensor.shape[tensor.rank - 2], width = tensor.shape[tensor.rank - 1];
    depth = depth_is_last ? width : height;
    line_stride = depth_is_last ? width : 1;
    depth_stride = depth_is_last ? 1 : width;
    size_t stride = height * width;
    for (int32_t from_end = 3; from_end <= tensor.rank; ++from_end) {
      const size_t size = tensor.shape[tensor.rank - from_end];
      const size_t output_size = output.shape[output.rank - from_end];
      if (size > 1) start += batch % output_size * stride;
      batch /= output_size;
      stride *= size;
    }
  }

  size_t At(size_t line, size_t position) const {
    return start + line * line_stride + position * depth_stride;
  }

  size_t start = 0, depth, line_stride, depth_stride;
};

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_batch_matmul(const testgen_call* call,
                                                const testgen_batch_matmul_params* params) {
  using namespace testgen::reference;
  const testgen_tensor& output = call->output;
  const size_t rows = output.shape[output.rank - 2], columns = output.shape[output.rank - 1];
  for (size_t index = 0, count = testgen_elements(&output); index < count; ++index) {
    const size_t column = index % columns, row = index / columns % rows;
    const size_t batch = index / columns / rows;
    const Lines left(call->input, output, batch, !params->adj_x);
    const Lines right(call->input2, output, batch, params->adj_y);
    if (IsFloat(*call)) {
      float sum = 0;
      for (size_t i = 0; i < left.depth; ++i) {
        sum += Element<float>(call->input, left.At(row, i)) *
               Element<float>(call->input2, right.At(column, i));
      }
      StoreFloat(*call, index, sum);
      continue;
    }
    int64_t sum = 0;
    for (size_t i = 0; i < left.depth; ++i) {
      sum += int64_t{Centred(call->input, left.At(row, i))} *
             Centred(call->input2, right.At(column, i));
    }
    StoreSaturated(*call, index, Scaled(*call, *params, sum));
  }
  return TESTGEN_OK;
}
