// Written by scripts/regenerate from each operator's Builtin, and included by adapter.cpp.
// Only the suite's own operators are linked, so the library need not have the others.

#ifdef TESTGEN_USES_ADD
TESTGEN_API testgen_status testgen_add(
    const testgen_call* call, const testgen_add_params*) {
  Resolver resolver;
  resolver.AddAdd();
  return Interpret(*call, resolver, {
      BuiltinOperator_ADD, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#ifdef TESTGEN_USES_AVERAGE_POOL2D
TESTGEN_API testgen_status testgen_average_pool2d(
    const testgen_call* call, const testgen_average_pool2d_params*) {
  Resolver resolver;
  resolver.AddAveragePool2D();
  return Interpret(*call, resolver, {
      BuiltinOperator_AVERAGE_POOL_2D, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_CONCATENATION
TESTGEN_API testgen_status testgen_concatenation(
    const testgen_call* call, const testgen_concatenation_params*) {
  Resolver resolver;
  resolver.AddConcatenation();
  return Interpret(*call, resolver, {
      BuiltinOperator_CONCATENATION, /*keeps_sums=*/false, {
          {Operand::kVariadicInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_CONV2D
TESTGEN_API testgen_status testgen_conv2d(
    const testgen_call* call, const testgen_conv2d_params*) {
  Resolver resolver;
  resolver.AddConv2D();
  return Interpret(*call, resolver, {
      BuiltinOperator_CONV_2D, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kConstant, 1},  // filter
          {Operand::kConstant, 2},  // bias
      }});
}
#endif

#ifdef TESTGEN_USES_DEPTHWISE_CONV2D
TESTGEN_API testgen_status testgen_depthwise_conv2d(
    const testgen_call* call, const testgen_depthwise_conv2d_params*) {
  Resolver resolver;
  resolver.AddDepthwiseConv2D();
  return Interpret(*call, resolver, {
      BuiltinOperator_DEPTHWISE_CONV_2D, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kConstant, 1},  // filter
          {Operand::kConstant, 2},  // bias
      }});
}
#endif

#ifdef TESTGEN_USES_DEQUANTIZE
TESTGEN_API testgen_status testgen_dequantize(
    const testgen_call* call, const testgen_dequantize_params*) {
  Resolver resolver;
  resolver.AddDequantize();
  return Interpret(*call, resolver, {
      BuiltinOperator_DEQUANTIZE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_FULLY_CONNECTED
TESTGEN_API testgen_status testgen_fully_connected(
    const testgen_call* call, const testgen_fully_connected_params*) {
  Resolver resolver;
  resolver.AddFullyConnected();
  return Interpret(*call, resolver, {
      BuiltinOperator_FULLY_CONNECTED, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kConstant, 1},  // filter
          {Operand::kConstant, 2},  // bias
      }});
}
#endif

#ifdef TESTGEN_USES_GREATER
TESTGEN_API testgen_status testgen_greater(
    const testgen_call* call, const testgen_greater_params*) {
  Resolver resolver;
  resolver.AddGreater();
  return Interpret(*call, resolver, {
      BuiltinOperator_GREATER, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#ifdef TESTGEN_USES_HARD_SWISH
TESTGEN_API testgen_status testgen_hard_swish(
    const testgen_call* call, const testgen_hard_swish_params*) {
  Resolver resolver;
  resolver.AddHardSwish();
  return Interpret(*call, resolver, {
      BuiltinOperator_HARD_SWISH, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_LEAKY_RELU
TESTGEN_API testgen_status testgen_leaky_relu(
    const testgen_call* call, const testgen_leaky_relu_params*) {
  Resolver resolver;
  resolver.AddLeakyRelu();
  return Interpret(*call, resolver, {
      BuiltinOperator_LEAKY_RELU, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_LOGISTIC
TESTGEN_API testgen_status testgen_logistic(
    const testgen_call* call, const testgen_logistic_params*) {
  Resolver resolver;
  resolver.AddLogistic();
  return Interpret(*call, resolver, {
      BuiltinOperator_LOGISTIC, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_MAX_POOL2D
TESTGEN_API testgen_status testgen_max_pool2d(
    const testgen_call* call, const testgen_max_pool2d_params*) {
  Resolver resolver;
  resolver.AddMaxPool2D();
  return Interpret(*call, resolver, {
      BuiltinOperator_MAX_POOL_2D, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_MEAN
TESTGEN_API testgen_status testgen_mean(
    const testgen_call* call, const testgen_mean_params*) {
  Resolver resolver;
  resolver.AddMean();
  return Interpret(*call, resolver, {
      BuiltinOperator_MEAN, /*keeps_sums=*/true, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axes
      }});
}
#endif

#ifdef TESTGEN_USES_MUL
TESTGEN_API testgen_status testgen_mul(
    const testgen_call* call, const testgen_mul_params*) {
  Resolver resolver;
  resolver.AddMul();
  return Interpret(*call, resolver, {
      BuiltinOperator_MUL, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#ifdef TESTGEN_USES_PAD
TESTGEN_API testgen_status testgen_pad(
    const testgen_call* call, const testgen_pad_params*) {
  Resolver resolver;
  resolver.AddPad();
  return Interpret(*call, resolver, {
      BuiltinOperator_PAD, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // paddings
      }});
}
#endif

#ifdef TESTGEN_USES_QUANTIZE
TESTGEN_API testgen_status testgen_quantize(
    const testgen_call* call, const testgen_quantize_params*) {
  Resolver resolver;
  resolver.AddQuantize();
  return Interpret(*call, resolver, {
      BuiltinOperator_QUANTIZE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_RELU
TESTGEN_API testgen_status testgen_relu(
    const testgen_call* call, const testgen_relu_params*) {
  Resolver resolver;
  if (ModelIs(*call, BuiltinOperator_RELU)) {
    resolver.AddRelu();
    return Interpret(*call, resolver, {
        BuiltinOperator_RELU, /*keeps_sums=*/false, {
            {Operand::kInput, 0},  // input
        }});
  }
  resolver.AddRelu6();
  return Interpret(*call, resolver, {
      BuiltinOperator_RELU6, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_REQUANTIZE
TESTGEN_API testgen_status testgen_requantize(
    const testgen_call* call, const testgen_requantize_params*) {
  Resolver resolver;
  resolver.AddQuantize();
  return Interpret(*call, resolver, {
      BuiltinOperator_QUANTIZE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_RESHAPE
TESTGEN_API testgen_status testgen_reshape(
    const testgen_call* call, const testgen_reshape_params*) {
  Resolver resolver;
  resolver.AddReshape();
  return Interpret(*call, resolver, {
      BuiltinOperator_RESHAPE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // shape
      }});
}
#endif

#ifdef TESTGEN_USES_SOFTMAX
TESTGEN_API testgen_status testgen_softmax(
    const testgen_call* call, const testgen_softmax_params*) {
  Resolver resolver;
  resolver.AddSoftmax();
  return Interpret(*call, resolver, {
      BuiltinOperator_SOFTMAX, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_SPLIT
TESTGEN_API testgen_status testgen_split(
    const testgen_call* call, const testgen_split_params*) {
  Resolver resolver;
  resolver.AddSplit();
  return Interpret(*call, resolver, {
      BuiltinOperator_SPLIT, /*keeps_sums=*/false, {
          {Operand::kModelOnly, 0},  // axis
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_SUB
TESTGEN_API testgen_status testgen_sub(
    const testgen_call* call, const testgen_sub_params*) {
  Resolver resolver;
  resolver.AddSub();
  return Interpret(*call, resolver, {
      BuiltinOperator_SUB, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#ifdef TESTGEN_USES_SVDF
TESTGEN_API testgen_status testgen_svdf(
    const testgen_call* call, const testgen_svdf_params*) {
  Resolver resolver;
  resolver.AddSvdf();
  return Interpret(*call, resolver, {
      BuiltinOperator_SVDF, /*keeps_sums=*/true, {
          {Operand::kInput, 0},  // input
          {Operand::kConstant, 1},  // feature_weights
          {Operand::kConstant, 2},  // time_weights
          {Operand::kConstant, 3},  // bias
          {Operand::kState, 0},  // state
      }});
}
#endif

#ifdef TESTGEN_USES_TANH
TESTGEN_API testgen_status testgen_tanh(
    const testgen_call* call, const testgen_tanh_params*) {
  Resolver resolver;
  resolver.AddTanh();
  return Interpret(*call, resolver, {
      BuiltinOperator_TANH, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#ifdef TESTGEN_USES_TRANSPOSE_CONV2D
TESTGEN_API testgen_status testgen_transpose_conv2d(
    const testgen_call* call, const testgen_transpose_conv2d_params*) {
  Resolver resolver;
  resolver.AddTransposeConv();
  return Interpret(*call, resolver, {
      BuiltinOperator_TRANSPOSE_CONV, /*keeps_sums=*/true, {
          {Operand::kModelOnly, 0},  // output_shape
          {Operand::kConstant, 1},  // filter
          {Operand::kInput, 0},  // input
          {Operand::kConstant, 2},  // bias
      }});
}
#endif
