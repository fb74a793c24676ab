// Each output pixel is a copy of one input pixel, whose position is worked out in float32.
#include <math.h>

#include "resize.h"
#include "runs.h"

TESTGEN_API testgen_status testgen_resize_nearest_neighbor(
    const testgen_call* call, const testgen_resize_nearest_neighbor_params* params) {
  using namespace testgen::reference;
  const auto source = [&](int axis, int32_t pixel) {
    const float centre = static_cast<float>(pixel) + (params->half_pixel_centers ? 0.5f : 0);
    const float position = centre * FloatStep(SpansOf(*call, axis, params->align_corners));
    return static_cast<int32_t>(params->align_corners ? roundf(position) : position);
  };
  ForEachPixel(call->output, [&](size_t index, const Pixel& at) {
    const size_t from = OffsetInImage(call->input, at, source(1, at.row), source(2, at.column));
    CopyRun(*call, index, call->input, from, 1);
  });
  return TESTGEN_OK;
}
