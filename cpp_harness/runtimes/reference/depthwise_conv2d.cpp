// Depthwise convolution by its definition. The filter is 1HWO.
#include "weighted.h"

namespace testgen {
namespace reference {

struct DepthwiseProducts {
  const testgen_call& call;
  const testgen_depthwise_conv2d_params& params;
  const Pixel& at;

  template <typename Add>
  void operator()(Add& add) const {
    const int32_t* filter = call.filter.shape;
    ForEachTap(call.input, at, filter + 1, params.stride, params.dilation, params.pads,
               [&](int32_t pixel, int32_t tap) {
                 add(pixel + at.channel / params.depth_multiplier, tap * filter[3] + at.channel, 1);
               });
  }
};

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_depthwise_conv2d(const testgen_call* call,
                                                    const testgen_depthwise_conv2d_params* params) {
  using namespace testgen::reference;
  return StoreWeightedImage<DepthwiseProducts>(*call, *params);
}
