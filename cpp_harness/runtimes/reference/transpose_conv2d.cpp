// Transposed convolution, gathered: each output finds the input pixels that reach it.
#include "weighted.h"

namespace testgen {
namespace reference {

struct TransposedProducts {
  const testgen_call& call;
  const testgen_transpose_conv2d_params& params;
  const Pixel& at;

  template <typename Add>
  void operator()(Add& add) const {
    const int32_t *input = call.input.shape, *filter = call.filter.shape;
    for (int32_t tap = 0; tap < filter[1] * filter[2]; ++tap) {
      const int32_t down = at.row + params.pads[0] - tap / filter[2];
      const int32_t across = at.column + params.pads[2] - tap % filter[2];
      if (down < 0 || across < 0 || down % params.stride[0] || across % params.stride[1]) continue;
      const int32_t y = down / params.stride[0], x = across / params.stride[1];
      if (y >= input[1] || x >= input[2]) continue;
      const int32_t pixel = ((at.batch * input[1] + y) * input[2] + x) * input[3];
      const int32_t first_weight = (at.channel * filter[1] * filter[2] + tap) * input[3];
      add(pixel, first_weight, input[3]);
    }
  }
};

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_transpose_conv2d(const testgen_call* call,
                                                    const testgen_transpose_conv2d_params* params) {
  using namespace testgen::reference;
  return StoreWeightedImage<TransposedProducts>(*call, *params);
}
