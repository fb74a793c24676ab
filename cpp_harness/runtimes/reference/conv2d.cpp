// Conv2D by its definition, one output element at a time.
#include "weighted.h"

namespace testgen {
namespace reference {

struct Conv2dProducts {
  const testgen_call& call;
  const testgen_conv2d_params& params;
  const Pixel& at;

  template <typename Add>
  void operator()(Add& add) const {
    const int32_t* filter = call.filter.shape;
    const int32_t depth = filter[3], group = at.channel / (filter[0] / params.groups);
    ForEachTap(call.input, at, filter + 1, params.stride, params.dilation, params.pads,
               [&](int32_t pixel, int32_t tap) {
                 const int32_t first_weight = (at.channel * filter[1] * filter[2] + tap) * depth;
                 add(pixel + group * depth, first_weight, depth);
               });
  }
};

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  using namespace testgen::reference;
  return StoreWeightedImage<Conv2dProducts>(*call, *params);
}
