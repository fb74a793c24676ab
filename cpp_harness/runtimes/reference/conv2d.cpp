// Conv2D by its definition, one output element at a time.
#include "elements.h"
#include "requantize.h"
#include "testgen/operators.h"

namespace testgen {
namespace reference {

struct OutputElement {
  int32_t batch, row, column, channel;
};

// Calls add(input index, filter index) for each product of one element that is not padding.
template <typename Add>
void ForEachProduct(const testgen_call& call, const testgen_conv2d_params& params,
                    const OutputElement& at, Add add) {
  const int32_t height = call.input.shape[1], width = call.input.shape[2];
  const int32_t* filter = call.filter.shape;
  const int32_t group = at.channel / (filter[0] / params.groups);
  for (int32_t tap_row = 0; tap_row < filter[1]; ++tap_row) {
    const int32_t y = at.row * params.stride[0] + tap_row * params.dilation[0] - params.pads[0];
    if (y < 0 || y >= height) continue;
    for (int32_t tap_column = 0; tap_column < filter[2]; ++tap_column) {
      const int32_t x =
          at.column * params.stride[1] + tap_column * params.dilation[1] - params.pads[2];
      if (x < 0 || x >= width) continue;
      const int32_t pixel = ((at.batch * height + y) * width + x) * call.input.shape[3];
      const int32_t tap = ((at.channel * filter[1] + tap_row) * filter[2] + tap_column) * filter[3];
      for (int32_t i = 0; i < filter[3]; ++i) add(pixel + group * filter[3] + i, tap + i);
    }
  }
}

inline float FloatConv2d(const testgen_call& call, const testgen_conv2d_params& params,
                         const OutputElement& at) {
  float sum = 0;
  ForEachProduct(call, params, at, [&](size_t input, size_t filter) {
    sum += Element<float>(call.input, input) * Element<float>(call.filter, filter);
  });
  if (call.bias.data != nullptr) sum += Element<float>(call.bias, at.channel);
  return Clamp(sum, params.clamp_float[0], params.clamp_float[1]);
}

inline int64_t IntegerConv2d(const testgen_call& call, const testgen_conv2d_params& params,
                             const OutputElement& at) {
  const int32_t input_zero = ZeroPoint(call.input);
  const int32_t filter_zero = ZeroPoint(call.filter, at.channel);
  int64_t sum = IntegerBias(call.bias, at.channel);
  ForEachProduct(call, params, at, [&](size_t input, size_t filter) {
    sum += (Code(call.input, input) - input_zero) * (Code(call.filter, filter) - filter_zero);
  });
  const int64_t scaled =
      Requantize(sum, params.multiplier[at.channel], params.shift[at.channel], call.rounding);
  return Clamp<int64_t>(scaled + ZeroPoint(call.output), params.clamp[0], params.clamp[1]);
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call,
                                          const testgen_conv2d_params* params) {
  using namespace testgen::reference;
  const int32_t* shape = call->output.shape;
  size_t index = 0;
  OutputElement at;
  for (at.batch = 0; at.batch < shape[0]; ++at.batch) {
    for (at.row = 0; at.row < shape[1]; ++at.row) {
      for (at.column = 0; at.column < shape[2]; ++at.column) {
        for (at.channel = 0; at.channel < shape[3]; ++at.channel, ++index) {
          if (call->output.dtype == TESTGEN_FLOAT32) {
            static_cast<float*>(call->result)[index] = FloatConv2d(*call, *params, at);
          } else {
            StoreCode(*call, index, IntegerConv2d(*call, *params, at));
          }
        }
      }
    }
  }
  return TESTGEN_OK;
}
