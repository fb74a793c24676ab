#include "extreme.h"

TESTGEN_API testgen_status testgen_reduce_max(const testgen_call* call,
                                              const testgen_reduce_max_params*) {
  using testgen::utensor::ReduceWhole;
  using uTensor::ReferenceOperators::MaxOperator;
  return call->input.dtype == TESTGEN_FLOAT32 ? ReduceWhole<MaxOperator<float>>(*call)
                                              : ReduceWhole<MaxOperator<int8_t>>(*call);
}
