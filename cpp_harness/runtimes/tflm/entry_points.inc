// Written by scripts/regenerate from each operator's Builtin, and included by adapter.cpp.
// Only the suite's own operators are linked, so the library need not have the others.

#if defined(TESTGEN_USES_ABS) && !defined(TESTGEN_REPLACED_ABS)
TESTGEN_API testgen_status testgen_abs(
    const testgen_call* call, const testgen_abs_params*) {
  Resolver resolver;
  resolver.AddAbs();
  return Interpret(*call, resolver, {
      BuiltinOperator_ABS, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_ADD) && !defined(TESTGEN_REPLACED_ADD)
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

#if defined(TESTGEN_USES_ADD_N) && !defined(TESTGEN_REPLACED_ADD_N)
TESTGEN_API testgen_status testgen_add_n(
    const testgen_call* call, const testgen_add_n_params*) {
  Resolver resolver;
  resolver.AddAddN();
  return Interpret(*call, resolver, {
      BuiltinOperator_ADD_N, /*keeps_sums=*/false, {
          {Operand::kVariadicInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_ARG_MAX) && !defined(TESTGEN_REPLACED_ARG_MAX)
TESTGEN_API testgen_status testgen_arg_max(
    const testgen_call* call, const testgen_arg_max_params*) {
  Resolver resolver;
  resolver.AddArgMax();
  return Interpret(*call, resolver, {
      BuiltinOperator_ARG_MAX, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axis
      }});
}
#endif

#if defined(TESTGEN_USES_ARG_MIN) && !defined(TESTGEN_REPLACED_ARG_MIN)
TESTGEN_API testgen_status testgen_arg_min(
    const testgen_call* call, const testgen_arg_min_params*) {
  Resolver resolver;
  resolver.AddArgMin();
  return Interpret(*call, resolver, {
      BuiltinOperator_ARG_MIN, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axis
      }});
}
#endif

#if defined(TESTGEN_USES_AVERAGE_POOL2D) && !defined(TESTGEN_REPLACED_AVERAGE_POOL2D)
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

#if defined(TESTGEN_USES_BATCH_MATMUL) && !defined(TESTGEN_REPLACED_BATCH_MATMUL)
TESTGEN_API testgen_status testgen_batch_matmul(
    const testgen_call* call, const testgen_batch_matmul_params*) {
  Resolver resolver;
  resolver.AddBatchMatMul();
  return Interpret(*call, resolver, {
      BuiltinOperator_BATCH_MATMUL, /*keeps_sums=*/true, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_BATCH_TO_SPACE_ND) && !defined(TESTGEN_REPLACED_BATCH_TO_SPACE_ND)
TESTGEN_API testgen_status testgen_batch_to_space_nd(
    const testgen_call* call, const testgen_batch_to_space_nd_params*) {
  Resolver resolver;
  resolver.AddBatchToSpaceNd();
  return Interpret(*call, resolver, {
      BuiltinOperator_BATCH_TO_SPACE_ND, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // block_shape
          {Operand::kModelOnly, 0},  // crops
      }});
}
#endif

#if defined(TESTGEN_USES_BROADCAST_ARGS) && !defined(TESTGEN_REPLACED_BROADCAST_ARGS)
TESTGEN_API testgen_status testgen_broadcast_args(
    const testgen_call* call, const testgen_broadcast_args_params*) {
  Resolver resolver;
  resolver.AddBroadcastArgs();
  return Interpret(*call, resolver, {
      BuiltinOperator_BROADCAST_ARGS, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_BROADCAST_TO) && !defined(TESTGEN_REPLACED_BROADCAST_TO)
TESTGEN_API testgen_status testgen_broadcast_to(
    const testgen_call* call, const testgen_broadcast_to_params*) {
  Resolver resolver;
  resolver.AddBroadcastTo();
  return Interpret(*call, resolver, {
      BuiltinOperator_BROADCAST_TO, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // shape
      }});
}
#endif

#if defined(TESTGEN_USES_CAST) && !defined(TESTGEN_REPLACED_CAST)
TESTGEN_API testgen_status testgen_cast(
    const testgen_call* call, const testgen_cast_params*) {
  Resolver resolver;
  resolver.AddCast();
  return Interpret(*call, resolver, {
      BuiltinOperator_CAST, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_CEIL) && !defined(TESTGEN_REPLACED_CEIL)
TESTGEN_API testgen_status testgen_ceil(
    const testgen_call* call, const testgen_ceil_params*) {
  Resolver resolver;
  resolver.AddCeil();
  return Interpret(*call, resolver, {
      BuiltinOperator_CEIL, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_CONCATENATION) && !defined(TESTGEN_REPLACED_CONCATENATION)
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

#if defined(TESTGEN_USES_CONV2D) && !defined(TESTGEN_REPLACED_CONV2D)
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

#if defined(TESTGEN_USES_COS) && !defined(TESTGEN_REPLACED_COS)
TESTGEN_API testgen_status testgen_cos(
    const testgen_call* call, const testgen_cos_params*) {
  Resolver resolver;
  resolver.AddCos();
  return Interpret(*call, resolver, {
      BuiltinOperator_COS, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_CUMSUM) && !defined(TESTGEN_REPLACED_CUMSUM)
TESTGEN_API testgen_status testgen_cumsum(
    const testgen_call* call, const testgen_cumsum_params*) {
  Resolver resolver;
  resolver.AddCumSum();
  return Interpret(*call, resolver, {
      BuiltinOperator_CUMSUM, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axis
      }});
}
#endif

#if defined(TESTGEN_USES_DEPTH_TO_SPACE) && !defined(TESTGEN_REPLACED_DEPTH_TO_SPACE)
TESTGEN_API testgen_status testgen_depth_to_space(
    const testgen_call* call, const testgen_depth_to_space_params*) {
  Resolver resolver;
  resolver.AddDepthToSpace();
  return Interpret(*call, resolver, {
      BuiltinOperator_DEPTH_TO_SPACE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_DEPTHWISE_CONV2D) && !defined(TESTGEN_REPLACED_DEPTHWISE_CONV2D)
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

#if defined(TESTGEN_USES_DEQUANTIZE) && !defined(TESTGEN_REPLACED_DEQUANTIZE)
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

#if defined(TESTGEN_USES_DIV) && !defined(TESTGEN_REPLACED_DIV)
TESTGEN_API testgen_status testgen_div(
    const testgen_call* call, const testgen_div_params*) {
  Resolver resolver;
  resolver.AddDiv();
  return Interpret(*call, resolver, {
      BuiltinOperator_DIV, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_DYNAMIC_UPDATE_SLICE) && !defined(TESTGEN_REPLACED_DYNAMIC_UPDATE_SLICE)
TESTGEN_API testgen_status testgen_dynamic_update_slice(
    const testgen_call* call, const testgen_dynamic_update_slice_params*) {
  Resolver resolver;
  resolver.AddDynamicUpdateSlice();
  return Interpret(*call, resolver, {
      BuiltinOperator_DYNAMIC_UPDATE_SLICE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // update
          {Operand::kInput, 2},  // start_indices
      }});
}
#endif

#if defined(TESTGEN_USES_ELU) && !defined(TESTGEN_REPLACED_ELU)
TESTGEN_API testgen_status testgen_elu(
    const testgen_call* call, const testgen_elu_params*) {
  Resolver resolver;
  resolver.AddElu();
  return Interpret(*call, resolver, {
      BuiltinOperator_ELU, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_EMBEDDING_LOOKUP) && !defined(TESTGEN_REPLACED_EMBEDDING_LOOKUP)
TESTGEN_API testgen_status testgen_embedding_lookup(
    const testgen_call* call, const testgen_embedding_lookup_params*) {
  Resolver resolver;
  resolver.AddEmbeddingLookup();
  return Interpret(*call, resolver, {
      BuiltinOperator_EMBEDDING_LOOKUP, /*keeps_sums=*/false, {
          {Operand::kInput, 1},  // indices
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_EQUAL) && !defined(TESTGEN_REPLACED_EQUAL)
TESTGEN_API testgen_status testgen_equal(
    const testgen_call* call, const testgen_equal_params*) {
  Resolver resolver;
  resolver.AddEqual();
  return Interpret(*call, resolver, {
      BuiltinOperator_EQUAL, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_EXP) && !defined(TESTGEN_REPLACED_EXP)
TESTGEN_API testgen_status testgen_exp(
    const testgen_call* call, const testgen_exp_params*) {
  Resolver resolver;
  resolver.AddExp();
  return Interpret(*call, resolver, {
      BuiltinOperator_EXP, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_EXPAND_DIMS) && !defined(TESTGEN_REPLACED_EXPAND_DIMS)
TESTGEN_API testgen_status testgen_expand_dims(
    const testgen_call* call, const testgen_expand_dims_params*) {
  Resolver resolver;
  resolver.AddExpandDims();
  return Interpret(*call, resolver, {
      BuiltinOperator_EXPAND_DIMS, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axis
      }});
}
#endif

#if defined(TESTGEN_USES_FILL) && !defined(TESTGEN_REPLACED_FILL)
TESTGEN_API testgen_status testgen_fill(
    const testgen_call* call, const testgen_fill_params*) {
  Resolver resolver;
  resolver.AddFill();
  return Interpret(*call, resolver, {
      BuiltinOperator_FILL, /*keeps_sums=*/false, {
          {Operand::kModelOnly, 0},  // dims
          {Operand::kInput, 0},  // value
      }});
}
#endif

#if defined(TESTGEN_USES_FLOOR) && !defined(TESTGEN_REPLACED_FLOOR)
TESTGEN_API testgen_status testgen_floor(
    const testgen_call* call, const testgen_floor_params*) {
  Resolver resolver;
  resolver.AddFloor();
  return Interpret(*call, resolver, {
      BuiltinOperator_FLOOR, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_FLOOR_DIV) && !defined(TESTGEN_REPLACED_FLOOR_DIV)
TESTGEN_API testgen_status testgen_floor_div(
    const testgen_call* call, const testgen_floor_div_params*) {
  Resolver resolver;
  resolver.AddFloorDiv();
  return Interpret(*call, resolver, {
      BuiltinOperator_FLOOR_DIV, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_FLOOR_MOD) && !defined(TESTGEN_REPLACED_FLOOR_MOD)
TESTGEN_API testgen_status testgen_floor_mod(
    const testgen_call* call, const testgen_floor_mod_params*) {
  Resolver resolver;
  resolver.AddFloorMod();
  return Interpret(*call, resolver, {
      BuiltinOperator_FLOOR_MOD, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_FULLY_CONNECTED) && !defined(TESTGEN_REPLACED_FULLY_CONNECTED)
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

#if defined(TESTGEN_USES_GATHER) && !defined(TESTGEN_REPLACED_GATHER)
TESTGEN_API testgen_status testgen_gather(
    const testgen_call* call, const testgen_gather_params*) {
  Resolver resolver;
  resolver.AddGather();
  return Interpret(*call, resolver, {
      BuiltinOperator_GATHER, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // indices
      }});
}
#endif

#if defined(TESTGEN_USES_GATHER_ND) && !defined(TESTGEN_REPLACED_GATHER_ND)
TESTGEN_API testgen_status testgen_gather_nd(
    const testgen_call* call, const testgen_gather_nd_params*) {
  Resolver resolver;
  resolver.AddGatherNd();
  return Interpret(*call, resolver, {
      BuiltinOperator_GATHER_ND, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // indices
      }});
}
#endif

#if defined(TESTGEN_USES_GREATER) && !defined(TESTGEN_REPLACED_GREATER)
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

#if defined(TESTGEN_USES_GREATER_EQUAL) && !defined(TESTGEN_REPLACED_GREATER_EQUAL)
TESTGEN_API testgen_status testgen_greater_equal(
    const testgen_call* call, const testgen_greater_equal_params*) {
  Resolver resolver;
  resolver.AddGreaterEqual();
  return Interpret(*call, resolver, {
      BuiltinOperator_GREATER_EQUAL, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_HARD_SWISH) && !defined(TESTGEN_REPLACED_HARD_SWISH)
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

#if defined(TESTGEN_USES_L2_NORMALIZATION) && !defined(TESTGEN_REPLACED_L2_NORMALIZATION)
TESTGEN_API testgen_status testgen_l2_normalization(
    const testgen_call* call, const testgen_l2_normalization_params*) {
  Resolver resolver;
  resolver.AddL2Normalization();
  return Interpret(*call, resolver, {
      BuiltinOperator_L2_NORMALIZATION, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_L2_POOL_2D) && !defined(TESTGEN_REPLACED_L2_POOL_2D)
TESTGEN_API testgen_status testgen_l2_pool_2d(
    const testgen_call* call, const testgen_l2_pool_2d_params*) {
  Resolver resolver;
  resolver.AddL2Pool2D();
  return Interpret(*call, resolver, {
      BuiltinOperator_L2_POOL_2D, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_LEAKY_RELU) && !defined(TESTGEN_REPLACED_LEAKY_RELU)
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

#if defined(TESTGEN_USES_LESS) && !defined(TESTGEN_REPLACED_LESS)
TESTGEN_API testgen_status testgen_less(
    const testgen_call* call, const testgen_less_params*) {
  Resolver resolver;
  resolver.AddLess();
  return Interpret(*call, resolver, {
      BuiltinOperator_LESS, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_LESS_EQUAL) && !defined(TESTGEN_REPLACED_LESS_EQUAL)
TESTGEN_API testgen_status testgen_less_equal(
    const testgen_call* call, const testgen_less_equal_params*) {
  Resolver resolver;
  resolver.AddLessEqual();
  return Interpret(*call, resolver, {
      BuiltinOperator_LESS_EQUAL, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_LOG) && !defined(TESTGEN_REPLACED_LOG)
TESTGEN_API testgen_status testgen_log(
    const testgen_call* call, const testgen_log_params*) {
  Resolver resolver;
  resolver.AddLog();
  return Interpret(*call, resolver, {
      BuiltinOperator_LOG, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_LOG_SOFTMAX) && !defined(TESTGEN_REPLACED_LOG_SOFTMAX)
TESTGEN_API testgen_status testgen_log_softmax(
    const testgen_call* call, const testgen_log_softmax_params*) {
  Resolver resolver;
  resolver.AddLogSoftmax();
  return Interpret(*call, resolver, {
      BuiltinOperator_LOG_SOFTMAX, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_LOGICAL_AND) && !defined(TESTGEN_REPLACED_LOGICAL_AND)
TESTGEN_API testgen_status testgen_logical_and(
    const testgen_call* call, const testgen_logical_and_params*) {
  Resolver resolver;
  resolver.AddLogicalAnd();
  return Interpret(*call, resolver, {
      BuiltinOperator_LOGICAL_AND, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_LOGICAL_NOT) && !defined(TESTGEN_REPLACED_LOGICAL_NOT)
TESTGEN_API testgen_status testgen_logical_not(
    const testgen_call* call, const testgen_logical_not_params*) {
  Resolver resolver;
  resolver.AddLogicalNot();
  return Interpret(*call, resolver, {
      BuiltinOperator_LOGICAL_NOT, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_LOGICAL_OR) && !defined(TESTGEN_REPLACED_LOGICAL_OR)
TESTGEN_API testgen_status testgen_logical_or(
    const testgen_call* call, const testgen_logical_or_params*) {
  Resolver resolver;
  resolver.AddLogicalOr();
  return Interpret(*call, resolver, {
      BuiltinOperator_LOGICAL_OR, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_LOGISTIC) && !defined(TESTGEN_REPLACED_LOGISTIC)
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

#if defined(TESTGEN_USES_LSTM) && !defined(TESTGEN_REPLACED_LSTM)
TESTGEN_API testgen_status testgen_lstm(
    const testgen_call* call, const testgen_lstm_params*) {
  Resolver resolver;
  resolver.AddUnidirectionalSequenceLSTM();
  return Interpret(*call, resolver, {
      BuiltinOperator_UNIDIRECTIONAL_SEQUENCE_LSTM, /*keeps_sums=*/true, {
          {Operand::kInput, 0},  // input
          {Operand::kConstant, 1},  // input_to_input_weights
          {Operand::kConstant, 2},  // input_to_forget_weights
          {Operand::kConstant, 3},  // input_to_cell_weights
          {Operand::kConstant, 4},  // input_to_output_weights
          {Operand::kConstant, 5},  // recurrent_to_input_weights
          {Operand::kConstant, 6},  // recurrent_to_forget_weights
          {Operand::kConstant, 7},  // recurrent_to_cell_weights
          {Operand::kConstant, 8},  // recurrent_to_output_weights
          {Operand::kModelOnly, 0},  // absent
          {Operand::kModelOnly, 0},  // absent
          {Operand::kModelOnly, 0},  // absent
          {Operand::kConstant, 9},  // input_gate_bias
          {Operand::kConstant, 10},  // forget_gate_bias
          {Operand::kConstant, 11},  // cell_gate_bias
          {Operand::kConstant, 12},  // output_gate_bias
          {Operand::kModelOnly, 0},  // absent
          {Operand::kModelOnly, 0},  // absent
          {Operand::kState, 0},  // hidden_state
          {Operand::kState, 1},  // cell_state
          {Operand::kModelOnly, 0},  // absent
          {Operand::kModelOnly, 0},  // absent
          {Operand::kModelOnly, 0},  // absent
          {Operand::kModelOnly, 0},  // absent
      }});
}
#endif

#if defined(TESTGEN_USES_MAX_POOL2D) && !defined(TESTGEN_REPLACED_MAX_POOL2D)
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

#if defined(TESTGEN_USES_MAXIMUM) && !defined(TESTGEN_REPLACED_MAXIMUM)
TESTGEN_API testgen_status testgen_maximum(
    const testgen_call* call, const testgen_maximum_params*) {
  Resolver resolver;
  resolver.AddMaximum();
  return Interpret(*call, resolver, {
      BuiltinOperator_MAXIMUM, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_MEAN) && !defined(TESTGEN_REPLACED_MEAN)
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

#if defined(TESTGEN_USES_MINIMUM) && !defined(TESTGEN_REPLACED_MINIMUM)
TESTGEN_API testgen_status testgen_minimum(
    const testgen_call* call, const testgen_minimum_params*) {
  Resolver resolver;
  resolver.AddMinimum();
  return Interpret(*call, resolver, {
      BuiltinOperator_MINIMUM, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_MIRROR_PAD) && !defined(TESTGEN_REPLACED_MIRROR_PAD)
TESTGEN_API testgen_status testgen_mirror_pad(
    const testgen_call* call, const testgen_mirror_pad_params*) {
  Resolver resolver;
  resolver.AddMirrorPad();
  return Interpret(*call, resolver, {
      BuiltinOperator_MIRROR_PAD, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // paddings
      }});
}
#endif

#if defined(TESTGEN_USES_MUL) && !defined(TESTGEN_REPLACED_MUL)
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

#if defined(TESTGEN_USES_NEG) && !defined(TESTGEN_REPLACED_NEG)
TESTGEN_API testgen_status testgen_neg(
    const testgen_call* call, const testgen_neg_params*) {
  Resolver resolver;
  resolver.AddNeg();
  return Interpret(*call, resolver, {
      BuiltinOperator_NEG, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_NOT_EQUAL) && !defined(TESTGEN_REPLACED_NOT_EQUAL)
TESTGEN_API testgen_status testgen_not_equal(
    const testgen_call* call, const testgen_not_equal_params*) {
  Resolver resolver;
  resolver.AddNotEqual();
  return Interpret(*call, resolver, {
      BuiltinOperator_NOT_EQUAL, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_PACK) && !defined(TESTGEN_REPLACED_PACK)
TESTGEN_API testgen_status testgen_pack(
    const testgen_call* call, const testgen_pack_params*) {
  Resolver resolver;
  resolver.AddPack();
  return Interpret(*call, resolver, {
      BuiltinOperator_PACK, /*keeps_sums=*/false, {
          {Operand::kVariadicInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_PAD) && !defined(TESTGEN_REPLACED_PAD)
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

#if defined(TESTGEN_USES_PADV2) && !defined(TESTGEN_REPLACED_PADV2)
TESTGEN_API testgen_status testgen_padv2(
    const testgen_call* call, const testgen_padv2_params*) {
  Resolver resolver;
  resolver.AddPadV2();
  return Interpret(*call, resolver, {
      BuiltinOperator_PADV2, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // paddings
          {Operand::kInput, 1},  // pad_value
      }});
}
#endif

#if defined(TESTGEN_USES_PRELU) && !defined(TESTGEN_REPLACED_PRELU)
TESTGEN_API testgen_status testgen_prelu(
    const testgen_call* call, const testgen_prelu_params*) {
  Resolver resolver;
  resolver.AddPrelu();
  return Interpret(*call, resolver, {
      BuiltinOperator_PRELU, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kConstant, 1},  // alpha
      }});
}
#endif

#if defined(TESTGEN_USES_QUANTIZE) && !defined(TESTGEN_REPLACED_QUANTIZE)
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

#if defined(TESTGEN_USES_REDUCE_ALL) && !defined(TESTGEN_REPLACED_REDUCE_ALL)
TESTGEN_API testgen_status testgen_reduce_all(
    const testgen_call* call, const testgen_reduce_all_params*) {
  Resolver resolver;
  resolver.AddReduceAll();
  return Interpret(*call, resolver, {
      BuiltinOperator_REDUCE_ALL, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axes
      }});
}
#endif

#if defined(TESTGEN_USES_REDUCE_MAX) && !defined(TESTGEN_REPLACED_REDUCE_MAX)
TESTGEN_API testgen_status testgen_reduce_max(
    const testgen_call* call, const testgen_reduce_max_params*) {
  Resolver resolver;
  resolver.AddReduceMax();
  return Interpret(*call, resolver, {
      BuiltinOperator_REDUCE_MAX, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axes
      }});
}
#endif

#if defined(TESTGEN_USES_REDUCE_MIN) && !defined(TESTGEN_REPLACED_REDUCE_MIN)
TESTGEN_API testgen_status testgen_reduce_min(
    const testgen_call* call, const testgen_reduce_min_params*) {
  Resolver resolver;
  resolver.AddReduceMin();
  return Interpret(*call, resolver, {
      BuiltinOperator_REDUCE_MIN, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axes
      }});
}
#endif

#if defined(TESTGEN_USES_RELU) && !defined(TESTGEN_REPLACED_RELU)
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

#if defined(TESTGEN_USES_REQUANTIZE) && !defined(TESTGEN_REPLACED_REQUANTIZE)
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

#if defined(TESTGEN_USES_RESHAPE) && !defined(TESTGEN_REPLACED_RESHAPE)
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

#if defined(TESTGEN_USES_RESIZE_BILINEAR) && !defined(TESTGEN_REPLACED_RESIZE_BILINEAR)
TESTGEN_API testgen_status testgen_resize_bilinear(
    const testgen_call* call, const testgen_resize_bilinear_params*) {
  Resolver resolver;
  resolver.AddResizeBilinear();
  return Interpret(*call, resolver, {
      BuiltinOperator_RESIZE_BILINEAR, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // size
      }});
}
#endif

#if defined(TESTGEN_USES_RESIZE_NEAREST_NEIGHBOR) && !defined(TESTGEN_REPLACED_RESIZE_NEAREST_NEIGHBOR)
TESTGEN_API testgen_status testgen_resize_nearest_neighbor(
    const testgen_call* call, const testgen_resize_nearest_neighbor_params*) {
  Resolver resolver;
  resolver.AddResizeNearestNeighbor();
  return Interpret(*call, resolver, {
      BuiltinOperator_RESIZE_NEAREST_NEIGHBOR, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // size
      }});
}
#endif

#if defined(TESTGEN_USES_REVERSE_V2) && !defined(TESTGEN_REPLACED_REVERSE_V2)
TESTGEN_API testgen_status testgen_reverse_v2(
    const testgen_call* call, const testgen_reverse_v2_params*) {
  Resolver resolver;
  resolver.AddReverseV2();
  return Interpret(*call, resolver, {
      BuiltinOperator_REVERSE_V2, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axes
      }});
}
#endif

#if defined(TESTGEN_USES_ROUND) && !defined(TESTGEN_REPLACED_ROUND)
TESTGEN_API testgen_status testgen_round(
    const testgen_call* call, const testgen_round_params*) {
  Resolver resolver;
  resolver.AddRound();
  return Interpret(*call, resolver, {
      BuiltinOperator_ROUND, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_RSQRT) && !defined(TESTGEN_REPLACED_RSQRT)
TESTGEN_API testgen_status testgen_rsqrt(
    const testgen_call* call, const testgen_rsqrt_params*) {
  Resolver resolver;
  resolver.AddRsqrt();
  return Interpret(*call, resolver, {
      BuiltinOperator_RSQRT, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_SELECT_V2) && !defined(TESTGEN_REPLACED_SELECT_V2)
TESTGEN_API testgen_status testgen_select_v2(
    const testgen_call* call, const testgen_select_v2_params*) {
  Resolver resolver;
  resolver.AddSelectV2();
  return Interpret(*call, resolver, {
      BuiltinOperator_SELECT_V2, /*keeps_sums=*/false, {
          {Operand::kInput, 2},  // condition
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_SHAPE) && !defined(TESTGEN_REPLACED_SHAPE)
TESTGEN_API testgen_status testgen_shape(
    const testgen_call* call, const testgen_shape_params*) {
  Resolver resolver;
  resolver.AddShape();
  return Interpret(*call, resolver, {
      BuiltinOperator_SHAPE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_SIN) && !defined(TESTGEN_REPLACED_SIN)
TESTGEN_API testgen_status testgen_sin(
    const testgen_call* call, const testgen_sin_params*) {
  Resolver resolver;
  resolver.AddSin();
  return Interpret(*call, resolver, {
      BuiltinOperator_SIN, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_SLICE) && !defined(TESTGEN_REPLACED_SLICE)
TESTGEN_API testgen_status testgen_slice(
    const testgen_call* call, const testgen_slice_params*) {
  Resolver resolver;
  resolver.AddSlice();
  return Interpret(*call, resolver, {
      BuiltinOperator_SLICE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // begin
          {Operand::kModelOnly, 0},  // size
      }});
}
#endif

#if defined(TESTGEN_USES_SOFTMAX) && !defined(TESTGEN_REPLACED_SOFTMAX)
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

#if defined(TESTGEN_USES_SPACE_TO_BATCH_ND) && !defined(TESTGEN_REPLACED_SPACE_TO_BATCH_ND)
TESTGEN_API testgen_status testgen_space_to_batch_nd(
    const testgen_call* call, const testgen_space_to_batch_nd_params*) {
  Resolver resolver;
  resolver.AddSpaceToBatchNd();
  return Interpret(*call, resolver, {
      BuiltinOperator_SPACE_TO_BATCH_ND, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // block_shape
          {Operand::kModelOnly, 0},  // paddings
      }});
}
#endif

#if defined(TESTGEN_USES_SPACE_TO_DEPTH) && !defined(TESTGEN_REPLACED_SPACE_TO_DEPTH)
TESTGEN_API testgen_status testgen_space_to_depth(
    const testgen_call* call, const testgen_space_to_depth_params*) {
  Resolver resolver;
  resolver.AddSpaceToDepth();
  return Interpret(*call, resolver, {
      BuiltinOperator_SPACE_TO_DEPTH, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_SPLIT) && !defined(TESTGEN_REPLACED_SPLIT)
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

#if defined(TESTGEN_USES_SPLIT_V) && !defined(TESTGEN_REPLACED_SPLIT_V)
TESTGEN_API testgen_status testgen_split_v(
    const testgen_call* call, const testgen_split_v_params*) {
  Resolver resolver;
  resolver.AddSplitV();
  return Interpret(*call, resolver, {
      BuiltinOperator_SPLIT_V, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // size_splits
          {Operand::kModelOnly, 0},  // axis
      }});
}
#endif

#if defined(TESTGEN_USES_SQRT) && !defined(TESTGEN_REPLACED_SQRT)
TESTGEN_API testgen_status testgen_sqrt(
    const testgen_call* call, const testgen_sqrt_params*) {
  Resolver resolver;
  resolver.AddSqrt();
  return Interpret(*call, resolver, {
      BuiltinOperator_SQRT, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_SQUARE) && !defined(TESTGEN_REPLACED_SQUARE)
TESTGEN_API testgen_status testgen_square(
    const testgen_call* call, const testgen_square_params*) {
  Resolver resolver;
  resolver.AddSquare();
  return Interpret(*call, resolver, {
      BuiltinOperator_SQUARE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_SQUARED_DIFFERENCE) && !defined(TESTGEN_REPLACED_SQUARED_DIFFERENCE)
TESTGEN_API testgen_status testgen_squared_difference(
    const testgen_call* call, const testgen_squared_difference_params*) {
  Resolver resolver;
  resolver.AddSquaredDifference();
  return Interpret(*call, resolver, {
      BuiltinOperator_SQUARED_DIFFERENCE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kInput, 1},  // input2
      }});
}
#endif

#if defined(TESTGEN_USES_SQUEEZE) && !defined(TESTGEN_REPLACED_SQUEEZE)
TESTGEN_API testgen_status testgen_squeeze(
    const testgen_call* call, const testgen_squeeze_params*) {
  Resolver resolver;
  resolver.AddSqueeze();
  return Interpret(*call, resolver, {
      BuiltinOperator_SQUEEZE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_STRIDED_SLICE) && !defined(TESTGEN_REPLACED_STRIDED_SLICE)
TESTGEN_API testgen_status testgen_strided_slice(
    const testgen_call* call, const testgen_strided_slice_params*) {
  Resolver resolver;
  resolver.AddStridedSlice();
  return Interpret(*call, resolver, {
      BuiltinOperator_STRIDED_SLICE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // begin
          {Operand::kModelOnly, 0},  // end
          {Operand::kModelOnly, 0},  // strides
      }});
}
#endif

#if defined(TESTGEN_USES_SUB) && !defined(TESTGEN_REPLACED_SUB)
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

#if defined(TESTGEN_USES_SUM) && !defined(TESTGEN_REPLACED_SUM)
TESTGEN_API testgen_status testgen_sum(
    const testgen_call* call, const testgen_sum_params*) {
  Resolver resolver;
  resolver.AddSum();
  return Interpret(*call, resolver, {
      BuiltinOperator_SUM, /*keeps_sums=*/true, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // axes
      }});
}
#endif

#if defined(TESTGEN_USES_SVDF) && !defined(TESTGEN_REPLACED_SVDF)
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

#if defined(TESTGEN_USES_TANH) && !defined(TESTGEN_REPLACED_TANH)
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

#if defined(TESTGEN_USES_TRANSPOSE) && !defined(TESTGEN_REPLACED_TRANSPOSE)
TESTGEN_API testgen_status testgen_transpose(
    const testgen_call* call, const testgen_transpose_params*) {
  Resolver resolver;
  resolver.AddTranspose();
  return Interpret(*call, resolver, {
      BuiltinOperator_TRANSPOSE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
          {Operand::kModelOnly, 0},  // perm
      }});
}
#endif

#if defined(TESTGEN_USES_TRANSPOSE_CONV2D) && !defined(TESTGEN_REPLACED_TRANSPOSE_CONV2D)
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

#if defined(TESTGEN_USES_UNPACK) && !defined(TESTGEN_REPLACED_UNPACK)
TESTGEN_API testgen_status testgen_unpack(
    const testgen_call* call, const testgen_unpack_params*) {
  Resolver resolver;
  resolver.AddUnpack();
  return Interpret(*call, resolver, {
      BuiltinOperator_UNPACK, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif

#if defined(TESTGEN_USES_ZEROS_LIKE) && !defined(TESTGEN_REPLACED_ZEROS_LIKE)
TESTGEN_API testgen_status testgen_zeros_like(
    const testgen_call* call, const testgen_zeros_like_params*) {
  Resolver resolver;
  resolver.AddZerosLike();
  return Interpret(*call, resolver, {
      BuiltinOperator_ZEROS_LIKE, /*keeps_sums=*/false, {
          {Operand::kInput, 0},  // input
      }});
}
#endif
