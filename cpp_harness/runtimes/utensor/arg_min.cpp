#include "extreme.h"

TESTGEN_API testgen_status testgen_arg_min(const testgen_call* call,
                                           const testgen_arg_min_params* params) {
  using testgen::utensor::FindPositions;
  using uTensor::ReferenceOperators::ArgMinOperator;
  return call->input.dtype == TESTGEN_FLOAT32
             ? FindPositions<ArgMinOperator<float>>(*call, params->axis)
             : FindPositions<ArgMinOperator<int8_t>>(*call, params->axis);
}
