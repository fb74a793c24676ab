#include "testgen/operands.h"

#include <string.h>

#include "testgen/compact.h"

namespace testgen {

namespace {

enum Field { kOutputField, kInputField, kInput2Field, kFilterField, kBiasField, kFieldCount };

const struct {
  const char* name;
  testgen_tensor testgen_call::* member;
} kFields[kFieldCount] = {{"output", &testgen_call::output},
                          {"input", &testgen_call::input},
                          {"input2", &testgen_call::input2},
                          {"filter", &testgen_call::filter},
                          {"bias", &testgen_call::bias}};

}  // namespace

size_t ElementBytes(const testgen_tensor& tensor) {
  testgen_tensor element = tensor;
  element.rank = 0;
  return tensor.dtype != TESTGEN_ABSENT ? testgen_bytes(&element) : 1;
}

// Every target is little-endian.
void ResetState(const testgen_tensor& tensor, uint8_t* state, size_t bytes) {
  const int64_t zero = tensor.scale_count != 0 ? tensor.zero_point[0] : 0;
  const size_t each = ElementBytes(tensor);
  for (size_t start = 0; start < bytes; start += each) memcpy(state + start, &zero, each);
}

// The named fields stand for an input alone, with a second one, or with a filter and a bias.
Tensors::Tensors(const Case& test) : call_(test.call) {
  const int32_t inputs = call_.filter.dtype != TESTGEN_ABSENT   ? 3
                         : call_.input2.dtype != TESTGEN_ABSENT ? 2
                                                                : 1;
  ports_ = test.ports != nullptr ? *test.ports : Ports{nullptr, 1, 0, inputs, 0};
}

int Tensors::FieldAt(int index) const {
  return index >= kInput2Field && call_.filter.dtype != TESTGEN_ABSENT ? index + 1 : index;
}

const char* Tensors::NameAt(int index) const {
  return ports_.tensors != nullptr ? ports_.tensors[index].name : kFields[FieldAt(index)].name;
}

const testgen_tensor& Tensors::operator[](int index) const {
  if (ports_.tensors != nullptr) return ports_.tensors[index].tensor;
  return call_.*kFields[FieldAt(index)].member;
}

const void* Tensors::DataAt(int index, int32_t step) const {
  const testgen_tensor& tensor = (*this)[index];
  if (step == 0 || tensor.data == nullptr || ports_.tensors[index].is_constant) return tensor.data;
  return static_cast<const char*>(tensor.data) + static_cast<size_t>(step) * testgen_bytes(&tensor);
}

int Tensors::IndexOf(const char* name) const {
  int index = count() - 1;
  while (index >= 0 && !AreEqual(NameAt(index), name)) --index;
  return index;
}

size_t Tensors::BytesAt(int index) const { return testgen_bytes(&(*this)[index]); }

size_t Tensors::Bytes(int first, int end) const {
  size_t bytes = 0;
  for (int index = first; index < end; ++index) bytes += BytesAt(index);
  return bytes;
}

// A depthwise filter is 1HWC, and its outputs share nothing.
size_t Tensors::OutputsOfOneWindow() const {
  const int filter = IndexOf(kFields[kFilterField].name);
  return filter >= 0 && (*this)[filter].rank > 0 ? static_cast<size_t>((*this)[filter].shape[0])
                                                 : 1;
}

size_t Arguments::RoomBytes(const Kernel& kernel, const Tensors& tensors) {
  return static_cast<size_t>(tensors.count()) * sizeof(testgen_tensor) +
         static_cast<size_t>(tensors.written()) * sizeof(void*) +
         (platform::kIsTiny ? 0 : kernel.params_bytes);
}

Arguments::Arguments(const Kernel& kernel, const Case& test, const Tensors& tensors, int32_t step,
                     void* room)
    : tensors_(tensors),
      call_(test.call),
      list_(static_cast<testgen_tensor*>(room)),
      written_(reinterpret_cast<void**>(list_ + tensors.count())),
      params_(test.params) {
  const int outputs = tensors.outputs(), written = tensors.written();
  for (int index = 0; index < tensors.count(); ++index) {
    list_[index] = tensors[index];
    list_[index].data = index < written ? nullptr : tensors.DataAt(index, step);
  }
  call_.inputs = list_ + written;
  call_.input_count = tensors.count() - written;
  call_.outputs = list_;
  call_.output_count = outputs;
  call_.results = written_;
  call_.states = list_ + outputs;
  call_.state_count = written - outputs;
  call_.state_buffers = written_ + outputs;
  call_.step = step;

  if (platform::kIsTiny || kernel.params_bytes == 0) return;
  char* copy = static_cast<char*>(memcpy(written_ + written, params_, kernel.params_bytes));
  params_ = copy;
  multiplier_ = static_cast<const int32_t**>(static_cast<void*>(copy + kernel.multiplier_offset));
  shift_ = static_cast<const int32_t**>(static_cast<void*>(copy + kernel.shift_offset));
}

void Arguments::FillNamedFields() {
  for (int field = 0; field < kFieldCount; ++field) {
    int index = tensors_.IndexOf(kFields[field].name);
    if (index < 0 && field > kInputField) continue;
    if (index < 0) index = field == kInputField ? tensors_.written() : 0;
    call_.*kFields[field].member = list_[index];
    if (field == kOutputField) call_.result = written_[index];
  }
}

inline Operand Arguments::TensorAt(int index) {
  testgen_tensor& tensor = list_[index];
  const size_t bytes = testgen_bytes(&tensor);
  // An absent output gets a buffer of no bytes, so that a write to it shows.
  if (bytes == 0 && index >= tensors_.written()) return Operand();
  void* pointer = &tensor.data;
  if (index < tensors_.written()) pointer = &written_[index];
  return {{tensors_.NameAt(index), bytes, tensor.data}, ElementBytes(tensor), true, pointer};
}

template <typename T>
static Operand ListOperand(const char* name, const T** list, int32_t count) {
  if (list == nullptr || *list == nullptr || count == 0) return Operand();
  return {{name, sizeof(T) * static_cast<size_t>(count), *list}, sizeof(T), false, list};
}

bool Arguments::Get(int index, Operand& operand) {
  if (index < tensors_.count()) {
    operand = TensorAt(index);
    return true;
  }
  if (platform::kIsTiny) return false;
  testgen_tensor& output = list_[0];
  const int filter = tensors_.IndexOf(kFields[kFilterField].name);
  // Only a filter is known to give each position along the last axis a multiplier.
  const int32_t channels = filter >= 0 && output.rank > 0 ? output.shape[output.rank - 1] : 0;
  // Of a conversion, either side may have a scale for each channel.
  testgen_tensor& scaled = list_[filter >= 0              ? filter
                                 : output.scale_count > 1 ? 0
                                                          : tensors_.written()];
  // clang-format off
  switch (index - tensors_.count()) {
    case 0: operand = ListOperand("multiplier", multiplier_, channels); return true;
    case 1: operand = ListOperand("shift", shift_, channels); return true;
    case 2: operand = ListOperand("scale", &scaled.scale, scaled.scale_count); return true;
    case 3: operand = ListOperand("zero_point", &scaled.zero_point, scaled.scale_count); return true;
    default: return false;
  }
  // clang-format on
}

}  // namespace testgen
