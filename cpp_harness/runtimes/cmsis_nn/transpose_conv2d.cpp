// Calls CMSIS-NN's wrapper as TFLite Micro does.
#include "calls.h"

TESTGEN_API testgen_status testgen_transpose_conv2d(const testgen_call* call,
                                                    const testgen_transpose_conv2d_params* params) {
  using namespace testgen::cmsis;
  auto conv = WithOffsets<cmsis_nn_transpose_conv_params>(*call, *params);
  conv.dilation = {1, 1};
  conv.padding_offsets = {params->pads[3] - params->pads[2], params->pads[1] - params->pads[0]};
  const cmsis_nn_per_channel_quant_params quantization = PerChannel(*params);
  const cmsis_nn_dims input = Dimensions(call->input), filter = Dimensions(call->filter);
  const cmsis_nn_dims output = Dimensions(call->output), biases = {1, 1, 1, output.c};
  const cmsis_nn_context scratch =
      Scratch(arm_transpose_conv_s8_get_buffer_size(&conv, &input, &filter, &output));
  const cmsis_nn_context reversed =
      Scratch(arm_transpose_conv_s8_get_reverse_conv_buffer_size(&conv, &input, &filter));
  return Run([&] {
    return arm_transpose_conv_wrapper_s8(
        &scratch, &reversed, &conv, &quantization, &input, Data<int8_t>(call->input), &filter,
        Data<int8_t>(call->filter), &biases, Data<int32_t>(call->bias), &output,
        static_cast<int8_t*>(call->result));
  });
}
