// What a kernel is handed, as a plain list. Only operands.cpp knows the roles.
#ifndef TESTGEN_OPERANDS_H_
#define TESTGEN_OPERANDS_H_

#include "testgen/buffers.h"
#include "testgen/case.h"

namespace testgen {

struct Operand {
  Contents contents;  // An output has no original.
  size_t element_bytes;
  bool is_tensor;  // Otherwise it is a list of scales, multipliers or the like.
  void* pointer;   // The field of the call or its params that points to it.
};

// A copy of a case's call, whose operands can be pointed at other memory.
class Arguments {
 public:
  Arguments(Adapter adapter, const Case& test);

  // False past the last. Outputs come first. An absent operand has no bytes.
  bool Get(int index, Operand& operand);

  const testgen_call& call() const { return call_; }
  const void* params() const { return params_; }

 private:
  template <typename Params>
  void CopyParams(Params& copy);

  testgen_call call_;
  const void* params_;
  const int32_t** multiplier_ = nullptr;
  const int32_t** shift_ = nullptr;
  union {
#if !defined(__thumb__) || defined(__thumb2__)
    testgen_conv2d_params conv2d;
    testgen_depthwise_conv2d_params depthwise_conv2d;
    testgen_fully_connected_params fully_connected;
    testgen_transpose_conv2d_params transpose_conv2d;
#endif
    char none;
  } copy_;
};

// Of all its tensors together.
size_t TensorBytes(const testgen_call& call);

// How many outputs are computed from the same inputs, each with a filter of its own.
size_t OutputsOfOneWindow(const testgen_call& call);

}  // namespace testgen

#endif  // TESTGEN_OPERANDS_H_
