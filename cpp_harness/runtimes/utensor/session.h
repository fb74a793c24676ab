// uTensor's context, allocators and tensors for one call.
#ifndef TESTGEN_UTENSOR_SESSION_H_
#define TESTGEN_UTENSOR_SESSION_H_

#include <string.h>

#include "testgen/operators.h"
#include "uTensor.h"

namespace testgen {
namespace utensor {

// uTensor's own per-channel class wants the channel count at compile time.
class Scales : public uTensor::QuantizationParams {
 public:
  explicit Scales(const testgen_tensor& tensor)
      : QuantizationParams(tensor.zero_point, tensor.scale, tensor.scale_count) {}
  int32_t get_zeroP_for_channel(int i) const override { return _zp[_num_channels > 1 ? i : 0]; }
  float get_scale_for_channel(int i) const override { return _scale[_num_channels > 1 ? i : 0]; }
};

// With no handler errors vanish, and SimpleErrorHandler without a callback spins.
class FirstError final : public uTensor::ErrorHandler {
 public:
  void uThrow(uTensor::Error* error) override {
    if (reason_ == nullptr) reason_ = Name(error->event_id);
  }
  void notify(const uTensor::Event&) override {}

  testgen_status status() const {
    return reason_ == nullptr ? TESTGEN_OK : testgen_because(TESTGEN_REFUSED, reason_);
  }

 private:
  static const char* Name(uint16_t id) {
#define TESTGEN_NAME_ERROR(error) \
  if (id == uTensor::error::uid) return "uTensor raised " #error
    TESTGEN_NAME_ERROR(InvalidMemAccessError);
    TESTGEN_NAME_ERROR(InvalidMatrixMultIndicesError);
    TESTGEN_NAME_ERROR(InvalidQuantizationSchemeError);
    TESTGEN_NAME_ERROR(InvalidTensorDataTypeError);
    TESTGEN_NAME_ERROR(InvalidTensorDimensionsError);
    TESTGEN_NAME_ERROR(InvalidTensorError);
    TESTGEN_NAME_ERROR(OutOfMemBoundsError);
    TESTGEN_NAME_ERROR(OutOfMemError);
    TESTGEN_NAME_ERROR(SymmetricQuantizationFixedPointError);
    TESTGEN_NAME_ERROR(SymmetricQuantizationFixedPointRangeError);
#undef TESTGEN_NAME_ERROR
    return "uTensor raised an error";
  }

  const char* reason_ = nullptr;
};

inline uint16_t Narrow(int32_t size) { return static_cast<uint16_t>(size); }

inline TensorShape ShapeOf(const testgen_tensor& tensor) {
  uint16_t sizes[4] = {};
  for (int axis = 0; axis < tensor.rank; ++axis) {
    sizes[axis] = Narrow(tensor.shape[axis]);
  }
  switch (tensor.rank) {
    case 1:
      return TensorShape(sizes[0]);
    case 2:
      return TensorShape(sizes[0], sizes[1]);
    case 3:
      return TensorShape(sizes[0], sizes[1], sizes[2]);
    default:
      return TensorShape(sizes[0], sizes[1], sizes[2], sizes[3]);
  }
}

inline ttype TypeOf(const testgen_tensor& tensor) {
  switch (tensor.dtype) {
    case TESTGEN_FLOAT32:
      return flt;
    case TESTGEN_UINT8:
      return u8;
    case TESTGEN_INT16:
      return i16;
    case TESTGEN_INT32:
      return i32;
    default:
      return i8;
  }
}

class Session {
 public:
  // The tensors use the harness's buffers, so `data_bytes` covers only the operator's own needs.
  explicit Session(const testgen_call& call, size_t data_bytes = 64)
      : Session(call, static_cast<uint8_t*>(testgen_scratch(kMetadataBytes + data_bytes)),
                data_bytes) {}

  template <typename Operator>
  testgen_status Evaluate(Operator& op) {
    testgen_cost_begin();
    op.eval();
    testgen_cost_end();
    return errors_.status();
  }

  // An operator keeps pointers to its tensors' names, so they must outlive eval().
  template <typename Operator>
  testgen_status Evaluate(Operator& op, const uTensor::string& in, const uTensor::string& out) {
    op.set_inputs({{in, input}}).set_outputs({{out, output}});
    return Evaluate(op);
  }

  template <typename Operator>
  testgen_status EvaluatePair(Operator& op) {
    const uTensor::string a(Operator::a), b(Operator::b), c(Operator::c);
    op.set_inputs({{a, input}, {b, input2}}).set_outputs({{c, output}});
    return Evaluate(op);
  }

  template <typename Operator>
  testgen_status EvaluateWeighted(Operator& op, const uTensor::string& in,
                                  const uTensor::string& out) {
    const uTensor::string weights(Operator::filter), biases(Operator::bias);
    if (has_bias_) {
      op.set_inputs({{in, input}, {weights, filter}, {biases, bias}});
    } else {
      op.set_inputs({{in, input}, {weights, filter}});
    }
    op.set_outputs({{out, output}});
    return Evaluate(op);
  }

 private:
  static const size_t kMetadataBytes = 2048;

  struct UsesErrors {
    explicit UsesErrors(FirstError* errors) { context()->set_ErrorHandler(errors); }
    ~UsesErrors() { context()->set_ErrorHandler(nullptr); }
  };

  static uTensor::Context* context() { return uTensor::Context::get_default_context(); }

  Session(const testgen_call& call, uint8_t* memory, size_t data_bytes)
      : has_bias_(call.bias.data != nullptr),
        uses_errors_(&errors_),
        metadata_(memory, kMetadataBytes),
        data_(memory + kMetadataBytes, data_bytes) {
    context()->set_metadata_allocator(&metadata_);
    context()->set_ram_data_allocator(&data_);
    Wrap(call.input, input);
    Wrap(call.input2, input2);
    Wrap(call.filter, filter);
    Wrap(call.bias, bias);
    output = new uTensor::BufferTensor(ShapeOf(call.output), TypeOf(call.output), call.result);
    Quantize(call.output, output);
  }

  static void Wrap(const testgen_tensor& tensor, uTensor::Tensor& handle) {
    if (tensor.data == nullptr) return;
    handle = new uTensor::RomTensor(ShapeOf(tensor), TypeOf(tensor), tensor.data);
    Quantize(tensor, handle);
  }

  static void Quantize(const testgen_tensor& tensor, uTensor::Tensor& handle) {
    if (tensor.scale_count != 0) handle->set_quantization_params(Scales(tensor));
  }

  const bool has_bias_;
  // In this order, so that each outlives what uses it.
  FirstError errors_;
  UsesErrors uses_errors_;
  uTensor::localCircularArenaAllocatorBase metadata_;
  uTensor::localCircularArenaAllocatorBase data_;

 public:
  uTensor::Tensor input, input2, filter, bias, output;
};

// Explicit pads reach uTensor only where they equal VALID's or SAME's.
template <typename Params>
uTensor::Padding PaddingOf(const Params& params) {
  const bool padded = params.pads[0] || params.pads[1] || params.pads[2] || params.pads[3];
  return padded || params.padding == TESTGEN_PADDING_SAME ? uTensor::SAME : uTensor::VALID;
}

template <typename Params>
uTensor::TFLM::TfLiteFusedActivation ActivationOf(const Params& params) {
  switch (params.activation) {
    case TESTGEN_ACTIVATION_RELU:
      return uTensor::TFLM::kTfLiteActRelu;
    case TESTGEN_ACTIVATION_RELU_N1_TO_1:
      return uTensor::TFLM::kTfLiteActRelu1;
    case TESTGEN_ACTIVATION_RELU6:
      return uTensor::TFLM::kTfLiteActRelu6;
    default:
      return uTensor::TFLM::kTfLiteActNone;
  }
}

// A multiplier and a shift for each channel, and the allocator's alignment.
inline size_t BytesForScales(const testgen_call& call) {
  return 8 * static_cast<size_t>(call.output.shape[3]) + 256;
}

// uTensor's fully connected filter is [depth, outputs].
inline testgen_call WithTransposedFilter(testgen_call call) {
  const size_t outputs = call.filter.shape[0], depth = call.filter.shape[1];
  const size_t size = testgen_bytes(&call.filter) / (outputs * depth);
  char* transposed = static_cast<char*>(testgen_scratch(testgen_bytes(&call.filter)));
  for (size_t i = 0; i < outputs * depth; ++i) {
    memcpy(transposed + (i % depth * outputs + i / depth) * size,
           static_cast<const char*>(call.filter.data) + i * size, size);
  }
  call.filter.data = transposed;
  call.filter.shape[0] = static_cast<int32_t>(depth);
  call.filter.shape[1] = static_cast<int32_t>(outputs);
  return call;
}

}  // namespace utensor
}  // namespace testgen

#endif  // TESTGEN_UTENSOR_SESSION_H_
