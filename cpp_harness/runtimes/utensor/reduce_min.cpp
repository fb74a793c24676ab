#include "extreme.h"

TESTGEN_API testgen_status testgen_reduce_min(const testgen_call* call,
                                              const testgen_reduce_min_params*) {
  using testgen::utensor::ReduceWhole;
  using uTensor::ReferenceOperators::MinOperator;
  return call->input.dtype == TESTGEN_FLOAT32 ? ReduceWhole<MinOperator<float>>(*call)
                                              : ReduceWhole<MinOperator<int8_t>>(*call);
}
