#include "extreme.h"

TESTGEN_API testgen_status testgen_arg_max(const testgen_call* call,
                                           const testgen_arg_max_params* params) {
  using testgen::utensor::FindPositions;
  using uTensor::ReferenceOperators::ArgMaxOperator;
  return call->input.dtype == TESTGEN_FLOAT32
             ? FindPositions<ArgMaxOperator<float>>(*call, params->axis)
             : FindPositions<ArgMaxOperator<int8_t>>(*call, params->axis);
}
