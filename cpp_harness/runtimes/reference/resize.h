// What the two resizes share.
#ifndef TESTGEN_REFERENCE_RESIZE_H_
#define TESTGEN_REFERENCE_RESIZE_H_

#include "output.h"

namespace testgen {
namespace reference {

// Along one axis, `input` pixels of the input cover as much as `output` pixels of the output.
struct Spans {
  int32_t input, output;
};

inline Spans SpansOf(const testgen_call& call, int axis, bool align_corners) {
  const int32_t input = call.input.shape[axis], output = call.output.shape[axis];
  return align_corners && output > 1 ? Spans{input - 1, output - 1} : Spans{input, output};
}

inline float FloatStep(const Spans& spans) {
  return static_cast<float>(spans.input) / static_cast<float>(spans.output);
}

// Beyond an edge, that edge's pixel repeats.
inline size_t OffsetInImage(const testgen_tensor& image, const Pixel& at, int32_t row,
                            int32_t column) {
  const int32_t height = image.shape[1], width = image.shape[2];
  const size_t y = Clamp<int32_t>(row, 0, height - 1), x = Clamp<int32_t>(column, 0, width - 1);
  return ((at.batch * height + y) * width + x) * image.shape[3] + at.channel;
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_RESIZE_H_
