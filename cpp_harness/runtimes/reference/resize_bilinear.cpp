// Bilinear interpolation. For int8, positions are in fixed point and the codes themselves are
// mixed.
#include <math.h>

#include "resize.h"

namespace testgen {
namespace reference {

const int kFractionBits = 10;
const int32_t kOnePixel = 1 << kFractionBits;

// A position between the pixel `before` and the next one, and the weight of each.
template <typename Weight>
struct Neighbours {
  int32_t before;
  Weight weights[2];
};

inline Neighbours<float> FloatNeighbours(int32_t pixel, const Spans& spans, bool centres) {
  const float half = centres ? 0.5f : 0;
  const float position = (static_cast<float>(pixel) + half) * FloatStep(spans) - half;
  const float before = floorf(position), fraction = position - before;
  return {static_cast<int32_t>(before), {1 - fraction, fraction}};
}

inline Neighbours<int32_t> FixedNeighbours(int32_t pixel, const Spans& spans, bool centres) {
  const int32_t step = (spans.input * kOnePixel + spans.output / 2) / spans.output;
  const int32_t position = pixel * step + (centres ? step / 2 - kOnePixel / 2 : 0);
  const int32_t before = static_cast<int32_t>(FloorShift(position, kFractionBits));
  const int32_t fraction = position - before * kOnePixel;
  return {before, {kOnePixel - fraction, fraction}};
}

template <typename Value, typename Weight>
Weight WeightedSum(const testgen_tensor& image, const Pixel& at, const Neighbours<Weight>& rows,
                   const Neighbours<Weight>& columns) {
  Weight sum = 0;
  for (int down = 0; down < 2; ++down) {
    for (int across = 0; across < 2; ++across) {
      const size_t offset = OffsetInImage(image, at, rows.before + down, columns.before + across);
      sum += Element<Value>(image, offset) * rows.weights[down] * columns.weights[across];
    }
  }
  return sum;
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_resize_bilinear(const testgen_call* call,
                                                   const testgen_resize_bilinear_params* params) {
  using namespace testgen::reference;
  const Spans high = SpansOf(*call, 1, params->align_corners);
  const Spans wide = SpansOf(*call, 2, params->align_corners);
  const bool centres = params->half_pixel_centers;
  ForEachPixel(call->output, [&](size_t index, const Pixel& at) {
    if (IsFloat(*call)) {
      const auto rows = FloatNeighbours(at.row, high, centres);
      const auto columns = FloatNeighbours(at.column, wide, centres);
      StoreFloat(*call, index, WeightedSum<float>(call->input, at, rows, columns));
      return;
    }
    const auto rows = FixedNeighbours(at.row, high, centres);
    const auto columns = FixedNeighbours(at.column, wide, centres);
    const int32_t sum = WeightedSum<int8_t>(call->input, at, rows, columns);
    const auto rounded = call->rounding == TESTGEN_ROUNDING_SINGLE ? ShiftTiesUp : ShiftTiesAway;
    StoreCode(*call, index, rounded(sum, 2 * kFractionBits));
  });
  return TESTGEN_OK;
}
