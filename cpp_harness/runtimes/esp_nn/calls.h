// Turns the harness's tensors and params into ESP-NN's. esp_nn.h chooses each kernel for the chip.
#ifndef TESTGEN_ESP_NN_CALLS_H_
#define TESTGEN_ESP_NN_CALLS_H_

#if __has_include("sdkconfig.h")
#include "sdkconfig.h"
#elif defined(TESTGEN_ESP_NN_HAS_OPTIMIZED) && !defined(CONFIG_NN_ANSI_C) && \
    !defined(CONFIG_NN_OPTIMIZED)
#define CONFIG_NN_OPTIMIZED 1  // As in ESP-IDF, unless the user chooses otherwise.
#endif

#include "esp_nn.h"
#include "testgen/operators.h"

namespace testgen {
namespace esp {

inline const int8_t* Codes(const testgen_tensor& tensor) {
  return static_cast<const int8_t*>(tensor.data);
}
inline int8_t* Result(const testgen_call& call) { return static_cast<int8_t*>(call.result); }
inline const int32_t* Bias(const testgen_call& call) {
  return static_cast<const int32_t*>(call.bias.data);
}
inline int32_t Count(const testgen_tensor& tensor) {
  return static_cast<int32_t>(testgen_elements(&tensor));
}
inline uint16_t Short(int32_t size) { return static_cast<uint16_t>(size); }

inline data_dims_t Dimensions(const testgen_tensor& tensor) {
  return {tensor.shape[2], tensor.shape[1], tensor.shape[3], 1};
}

// Its kernels take one image, or one row, at a time. Only they count toward the cost.
template <typename Kernel>
testgen_status ForEach(int32_t parts, const testgen_call& call, Kernel kernel) {
  const int32_t input_step = Count(call.input) / parts, output_step = Count(call.output) / parts;
  testgen_cost_begin();
  for (int32_t n = 0; n < parts; ++n)
    kernel(Codes(call.input) + n * input_step, Result(call) + n * output_step);
  testgen_cost_end();
  return TESTGEN_OK;
}

// The kernels keep this pointer, so each call sets it anew.
inline void* Scratch(int32_t bytes) {
  return bytes != 0 ? testgen_scratch(static_cast<size_t>(bytes)) : nullptr;
}

template <typename Theirs, typename Params>
Theirs WindowOf(const testgen_call& call, const Params& params) {
  Theirs theirs = {};
  theirs.in_offset = -call.input.zero_point[0];
  theirs.out_offset = call.output.zero_point[0];
  theirs.stride = {params.stride[1], params.stride[0]};
  theirs.padding = {params.pads[2], params.pads[0]};
  theirs.dilation = {params.dilation[1], params.dilation[0]};
  theirs.activation = {params.clamp[0], params.clamp[1]};
  return theirs;
}

template <typename Params, typename Theirs, typename ScratchBytes, typename SetScratch,
          typename Kernel>
testgen_status Convolve(const testgen_call& call, const Params& params, const Theirs& theirs,
                        ScratchBytes scratch_bytes, SetScratch set_scratch, Kernel kernel) {
  const data_dims_t input = Dimensions(call.input), filter = Dimensions(call.filter),
                    output = Dimensions(call.output);
  const quant_data_t scales = {const_cast<int32_t*>(params.shift),
                               const_cast<int32_t*>(params.multiplier)};
  set_scratch(Scratch(scratch_bytes(&input, &filter, &output, &theirs)));
  return ForEach(call.input.shape[0], call, [&](const int8_t* image, int8_t* result) {
    kernel(&input, image, &filter, Codes(call.filter), Bias(call), &output, result, &theirs,
           &scales);
  });
}

template <typename Params, typename Kernel>
testgen_status Pool(const testgen_call& call, const Params& params, Kernel kernel) {
  const int32_t *in = call.input.shape, *out = call.output.shape;
  return ForEach(in[0], call, [&](const int8_t* image, int8_t* result) {
    kernel(image, Short(in[2]), Short(in[1]), result, Short(out[2]), Short(out[1]),
           Short(params.stride[1]), Short(params.stride[0]), Short(params.kernel[1]),
           Short(params.kernel[0]), Short(params.pads[2]), Short(params.pads[0]), params.clamp[0],
           params.clamp[1], Short(in[3]));
  });
}

}  // namespace esp
}  // namespace testgen

#endif  // TESTGEN_ESP_NN_CALLS_H_
