// What a kernel is handed, as a plain list. Only operands.cpp knows the call's named fields.
#ifndef TESTGEN_OPERANDS_H_
#define TESTGEN_OPERANDS_H_

#include "testgen/buffers.h"
#include "testgen/case.h"

namespace testgen {

size_t ElementBytes(const testgen_tensor& tensor);  // At least 1.

// Fills it with zeros, or with its zero point.
void ResetState(const testgen_tensor& tensor, uint8_t* state, size_t bytes);

// A case's tensors in the order of Ports, whether it lists them or has only the named fields.
class Tensors {
 public:
  explicit Tensors(const Case& test);

  int outputs() const { return ports_.output_count; }
  int written() const { return ports_.output_count + ports_.state_count; }
  int count() const { return written() + ports_.input_count; }
  int32_t steps() const { return ports_.steps; }

  const char* NameAt(int index) const;
  const testgen_tensor& operator[](int index) const;
  const void* DataAt(int index, int32_t step) const;
  int IndexOf(const char* name) const;  // -1 if there is none.

  // In one call.
  size_t BytesAt(int index) const;
  size_t Bytes(int first, int end) const;
  // How many outputs are computed from the same inputs, each with a filter of its own.
  size_t OutputsOfOneWindow() const;

 private:
  int FieldAt(int index) const;

  const testgen_call& call_;
  Ports ports_;
};

struct Operand {
  Contents contents;  // What the kernel writes has no original.
  size_t element_bytes;
  bool is_tensor;  // Otherwise it is a list of scales, multipliers or the like.
  void* pointer;   // The field of the call's lists or its params that points to it.
};

// One call of a case, whose operands can be pointed at other memory.
class Arguments {
 public:
  // Its lists and params go in `room`, as there may be too many for a small chip's stack.
  static size_t RoomBytes(const Kernel& kernel, const Tensors& tensors);
  Arguments(const Kernel& kernel, const Case& test, const Tensors& tensors, int32_t step,
            void* room);

  // False past the last. The tensors come first, in their order. An absent input has no pointer.
  bool Get(int index, Operand& operand);
  // Once the operands are where they stay.
  void FillNamedFields();

  const testgen_call& call() const { return call_; }
  const void* params() const { return params_; }

 private:
  Operand TensorAt(int index);

  const Tensors& tensors_;
  testgen_call call_;
  testgen_tensor* list_;
  void** written_;
  const void* params_;
  const int32_t** multiplier_ = nullptr;
  const int32_t** shift_ = nullptr;
};

}  // namespace testgen

#endif  // TESTGEN_OPERANDS_H_
