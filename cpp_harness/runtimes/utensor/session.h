// uTensor's context, allocators and tensors for one call.
#ifndef TESTGEN_UTENSOR_SESSION_H_
#define TESTGEN_UTENSOR_SESSION_H_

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

class Session {
 public:
  // The tensors use the harness's buffers, so `data_bytes` covers only the operator's own needs.
  Session(const testgen_call& call, size_t data_bytes)
      : Session(call, static_cast<uint8_t*>(testgen_scratch(kMetadataBytes + data_bytes)),
                data_bytes) {}

  template <typename Operator>
  testgen_status Evaluate(Operator& op) {
    testgen_cost_begin();
    op.eval();
    testgen_cost_end();
    return errors_.status();
  }

 private:
  static const size_t kMetadataBytes = 2048;

  struct UsesErrors {
    explicit UsesErrors(FirstError* errors) { context()->set_ErrorHandler(errors); }
    ~UsesErrors() { context()->set_ErrorHandler(nullptr); }
  };

  static uTensor::Context* context() { return uTensor::Context::get_default_context(); }

  Session(const testgen_call& call, uint8_t* memory, size_t data_bytes)
      : uses_errors_(&errors_),
        metadata_(memory, kMetadataBytes),
        data_(memory + kMetadataBytes, data_bytes) {
    context()->set_metadata_allocator(&metadata_);
    context()->set_ram_data_allocator(&data_);
    Wrap(call.input, input);
    Wrap(call.filter, filter);
    Wrap(call.bias, bias);
    output = new uTensor::BufferTensor(Shape(call.output), Type(call.output), call.result);
    Quantize(call.output, output);
  }

  static void Wrap(const testgen_tensor& tensor, uTensor::Tensor& handle) {
    if (tensor.data == nullptr) return;
    handle = new uTensor::RomTensor(Shape(tensor), Type(tensor), tensor.data);
    Quantize(tensor, handle);
  }

  static void Quantize(const testgen_tensor& tensor, uTensor::Tensor& handle) {
    if (tensor.scale_count != 0) handle->set_quantization_params(Scales(tensor));
  }

  static TensorShape Shape(const testgen_tensor& tensor) {
    uint16_t sizes[4] = {};
    for (int axis = 0; axis < tensor.rank; ++axis) {
      sizes[axis] = static_cast<uint16_t>(tensor.shape[axis]);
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

  static ttype Type(const testgen_tensor& tensor) {
    return tensor.dtype == TESTGEN_FLOAT32 ? flt : tensor.dtype == TESTGEN_INT32 ? i32 : i8;
  }

  // In this order, so that each outlives what uses it.
  FirstError errors_;
  UsesErrors uses_errors_;
  uTensor::localCircularArenaAllocatorBase metadata_;
  uTensor::localCircularArenaAllocatorBase data_;

 public:
  uTensor::Tensor input, filter, bias, output;
};

// Explicit pads reach uTensor only where they equal VALID's or SAME's.
inline uTensor::Padding PaddingOf(const testgen_conv2d_params& params) {
  const bool padded = params.pads[0] || params.pads[1] || params.pads[2] || params.pads[3];
  return padded || params.padding == TESTGEN_PADDING_SAME ? uTensor::SAME : uTensor::VALID;
}

template <typename Conv>
testgen_status EvaluateConv(const testgen_call& call, Session& session, Conv& op) {
  // The operator keeps pointers to its tensors' names, so they must outlive eval().
  const uTensor::string in(Conv::in), filter(Conv::filter), bias(Conv::bias), out(Conv::out);
  if (call.bias.data != nullptr) {
    op.set_inputs({{in, session.input}, {filter, session.filter}, {bias, session.bias}});
  } else {
    op.set_inputs({{in, session.input}, {filter, session.filter}});
  }
  op.set_outputs({{out, session.output}});
  return session.Evaluate(op);
}

}  // namespace utensor
}  // namespace testgen

#endif  // TESTGEN_UTENSOR_SESSION_H_
