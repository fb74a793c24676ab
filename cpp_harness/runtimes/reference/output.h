// Walks an output, and finishes its elements.
#ifndef TESTGEN_REFERENCE_OUTPUT_H_
#define TESTGEN_REFERENCE_OUTPUT_H_

#include "elements.h"
#include "requantize.h"
#include "testgen/operators.h"

namespace testgen {
namespace reference {

struct Pixel {
  int32_t batch, row, column, channel;
};

// Calls visit(index, pixel) for each element of an NHWC output.
template <typename Visit>
void ForEachPixel(const testgen_tensor& output, Visit visit) {
  size_t index = 0;
  Pixel at;
  for (at.batch = 0; at.batch < output.shape[0]; ++at.batch) {
    for (at.row = 0; at.row < output.shape[1]; ++at.row) {
      for (at.column = 0; at.column < output.shape[2]; ++at.column) {
        for (at.channel = 0; at.channel < output.shape[3]; ++at.channel) visit(index++, at);
      }
    }
  }
}

// Calls visit(first index of the input pixel, number of the tap) for each tap that is not padding.
template <typename Visit>
void ForEachTap(const testgen_tensor& input, const Pixel& at, const int32_t* kernel,
                const int32_t* stride, const int32_t* dilation, const int32_t* pads, Visit visit) {
  const int32_t height = input.shape[1], width = input.shape[2];
  for (int32_t tap_row = 0; tap_row < kernel[0]; ++tap_row) {
    const int32_t y = at.row * stride[0] + tap_row * dilation[0] - pads[0];
    if (y < 0 || y >= height) continue;
    for (int32_t tap_column = 0; tap_column < kernel[1]; ++tap_column) {
      const int32_t x = at.column * stride[1] + tap_column * dilation[1] - pads[2];
      if (x < 0 || x >= width) continue;
      visit(((at.batch * height + y) * width + x) * input.shape[3],
            tap_row * kernel[1] + tap_column);
    }
  }
}

inline bool IsFloat(const testgen_call& call) { return call.output.dtype == TESTGEN_FLOAT32; }

inline void StoreFloat(const testgen_call& call, size_t index, float value) {
  static_cast<float*>(call.result)[index] = value;
}

// Stores function(x) for each float x of the input.
template <typename Function>
testgen_status MapFloats(const testgen_call& call, Function function) {
  for (size_t i = 0, count = testgen_elements(&call.output); i < count; ++i) {
    StoreFloat(call, i, function(Element<float>(call.input, i)));
  }
  return TESTGEN_OK;
}

template <typename Params>
void StoreClampedFloat(const testgen_call& call, const Params& params, size_t index, float value) {
  StoreFloat(call, index, Clamp(value, params.clamp_float[0], params.clamp_float[1]));
}

template <typename Params>
void StoreClampedCode(const testgen_call& call, const Params& params, size_t index, int64_t code) {
  StoreCode(call, index, Clamp<int64_t>(code, params.clamp[0], params.clamp[1]));
}

inline void StoreSaturated(const testgen_call& call, size_t index, int64_t code) {
  const testgen_dtype dtype = call.output.dtype;
  const int32_t highest = dtype == TESTGEN_INT16 ? 32767 : dtype == TESTGEN_INT8 ? 127 : 255;
  StoreCode(call, index, Clamp<int64_t>(code, dtype == TESTGEN_UINT8 ? 0 : -highest - 1, highest));
}

// The code less its zero point.
inline int32_t Centred(const testgen_tensor& tensor, size_t index) {
  return Code(tensor, index) - ZeroPoint(tensor);
}

template <typename Params>
int64_t Scaled(const testgen_call& call, const Params& params, int64_t sum) {
  return Requantize(sum, params.multiplier, params.shift, call.rounding) + ZeroPoint(call.output);
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_OUTPUT_H_
