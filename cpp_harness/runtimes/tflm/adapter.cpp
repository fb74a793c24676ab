// Runs a case's one-operator model through MicroInterpreter. Every TFLite Micro name is here.
#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "testgen/operators.h"

namespace {

// Releases differ in which of the two namespaces holds the interpreter.
using namespace tflite;
using namespace tflite::micro;

using Resolver = MicroMutableOpResolver<1>;
using Stage = TfLiteStatus (*)(TfLiteContext*, TfLiteNode*);

const int kMostScratchBuffers = 12;  // For one operator, as TFLite Micro has it.

struct {
  const testgen_call* call;
  bool transposed;
  void* (*init)(TfLiteContext*, const char*, size_t);
  Stage prepare;
  Stage invoke;
  bool refused;
  size_t arena_bytes;
  int scratch_count, persistent_count;
  ScratchBufferHandle scratch[kMostScratchBuffers];  // Null where the arena holds it.
} kernel;

#ifdef TENSORFLOW_LITE_MICRO_MICRO_INTERPRETER_CONTEXT_H_

// Stands in for the interpreter's context while the kernel asks for memory, and gives it guarded
// buffers. What does not fit beside the arena stays in the arena.
class GuardingContext : public MicroInterpreterContext {
 public:
  explicit GuardingContext(TfLiteContext* context)
      : MicroInterpreterContext(*Real(context)), context_(context), real_(Real(context)) {
    context->impl_ = static_cast<MicroContext*>(this);
  }
  ~GuardingContext() override { context_->impl_ = static_cast<MicroContext*>(real_); }

  // Swaps the table of handles, so that finding a buffer costs the kernel what it always does.
  static void HandOutScratch(TfLiteContext* context) {
    for (int i = 0; i < kernel.scratch_count; ++i) {
      uint8_t*& data = kernel.scratch[i].data;
      if (data == nullptr) data = static_cast<uint8_t*>(context->GetScratchBuffer(context, i));
    }
    Real(context)->SetScratchBufferHandles(kernel.scratch);
  }

  void* AllocatePersistentBuffer(size_t bytes) override {
    const int kMostGuarded = 6;
    if (bytes > testgen_scratch_limit() || kernel.persistent_count == kMostGuarded) {
      return real_->AllocatePersistentBuffer(bytes);
    }
    ++kernel.persistent_count;
    return testgen_memory("persistent buffer", bytes);
  }

  TfLiteStatus RequestScratchBufferInArena(size_t bytes, int* index) override {
    const bool fits_arena_only = bytes > testgen_scratch_limit() && bytes < kernel.arena_bytes;
    void* guarded = fits_arena_only ? nullptr : testgen_scratch(bytes);
    const TfLiteStatus status = real_->RequestScratchBufferInArena(guarded ? 1 : bytes, index);
    if (status != kTfLiteOk || *index >= kMostScratchBuffers) return kTfLiteError;
    kernel.scratch[*index].data = static_cast<uint8_t*>(guarded);
    kernel.scratch_count = *index + 1;
    return kTfLiteOk;
  }

 private:
  static MicroInterpreterContext* Real(TfLiteContext* context) {
    return static_cast<MicroInterpreterContext*>(GetMicroContext(context));
  }

  TfLiteContext* context_;
  MicroInterpreterContext* real_;

  TF_LITE_REMOVE_VIRTUAL_DELETE
};

#else

// An older release has no context to derive from, so its scratch stays in the arena.
struct GuardingContext {
  explicit GuardingContext(TfLiteContext*) {}
  static void HandOutScratch(TfLiteContext*) {}
};

#endif

void* Init(TfLiteContext* context, const char* buffer, size_t length) {
  GuardingContext guarding(context);
  return kernel.init != nullptr ? kernel.init(context, buffer, length) : nullptr;
}

TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode* node) {
  GuardingContext guarding(context);
  const TfLiteStatus status = kernel.prepare != nullptr ? kernel.prepare(context, node) : kTfLiteOk;
  kernel.refused = status != kTfLiteOk;
  return status;
}

void PointInputAt(const testgen_tensor& tensor, TfLiteContext* context, TfLiteNode* node,
                  int index) {
  if (tensor.data == nullptr) return;
  GetMutableEvalInput(context, node, index)->data.data = const_cast<void*>(tensor.data);
}

// Points the kernel at the harness's guarded buffers: within the arena, a stray write would hide.
TfLiteStatus Invoke(TfLiteContext* context, TfLiteNode* node) {
  const testgen_call& call = *kernel.call;
  PointInputAt(call.input, context, node, kernel.transposed ? 2 : 0);
  PointInputAt(call.input2, context, node, 1);
  PointInputAt(call.filter, context, node, 1);
  PointInputAt(call.bias, context, node, kernel.transposed ? 3 : 2);
  GetEvalOutput(context, node, 0)->data.data = call.result;
  GuardingContext::HandOutScratch(context);
  testgen_cost_begin();
  const TfLiteStatus status = kernel.invoke(context, node);
  testgen_cost_end();
  return status;
}

template <typename Registration>
void Intercept(const Registration* found, const testgen_call& call, bool transposed) {
  Registration& registration = const_cast<Registration&>(*found);
  kernel = {};
  kernel.call = &call;
  kernel.transposed = transposed;
  kernel.init = registration.init;
  kernel.prepare = registration.prepare;
  kernel.invoke = registration.invoke;
  registration.init = Init;
  registration.prepare = Prepare;
  registration.invoke = Invoke;
}

// TF_LITE_STATIC_MEMORY reorders TfLiteTensor, and a mismatch still links.
bool LayoutMatches(const TfLiteTensor* input, const testgen_call& call) {
  return input != nullptr && input->bytes == testgen_bytes(&call.input) &&
         input->allocation_type == kTfLiteArenaRw;
}

const char kLayoutMismatch[] =
#ifdef TF_LITE_STATIC_MEMORY
    "TF_LITE_STATIC_MEMORY is defined here, and the library was built without it. Drop the define";
#else
    "the library was built with TF_LITE_STATIC_MEMORY, which is not defined here. "
    "Add --define TF_LITE_STATIC_MEMORY";
#endif

testgen_status Interpret(const testgen_call& call, Resolver& resolver, BuiltinOperator code) {
  if (reinterpret_cast<uintptr_t>(call.result) % 16 != 0) {
    return testgen_because(TESTGEN_UNSUPPORTED, "TFLite Micro aligns every tensor");
  }
  const bool transposed = code == BuiltinOperator_TRANSPOSE_CONV;
  Intercept(resolver.FindOp(code), call, transposed);

  // The least is what the reference kernels need. Optimized ones want scratch space as well.
  const size_t weights = testgen_elements(&call.filter);
  const size_t sums =
      transposed || code == BuiltinOperator_MEAN ? 4 * testgen_bytes(&call.output) : 0;
  const size_t tables = code == BuiltinOperator_SOFTMAX ? 2100 : 0;
  const size_t channels = weights != 0 ? call.output.shape[call.output.rank - 1] : 0;
  const size_t least = 2048 + testgen_bytes(&call.input) + testgen_bytes(&call.input2) +
                       testgen_bytes(&call.output) + sums + tables +
                       (call.filter.dtype == TESTGEN_INT4 ? weights : 0) + 32 * channels;
  const size_t ample = 2 * least + 16 * weights + 8192;
  const size_t limit = testgen_scratch_limit();
  // Whole units of 16, so that it stays aligned even where it ends at a fence.
  const size_t arena_bytes = (limit < least ? least + 15 : limit < ample ? limit : ample) / 16 * 16;
  uint8_t* arena = static_cast<uint8_t*>(testgen_memory("arena", arena_bytes));
  kernel.arena_bytes = arena_bytes;

  MicroInterpreter interpreter(GetModel(call.model), resolver, arena, arena_bytes);
  if (interpreter.AllocateTensors() != kTfLiteOk) {
    if (!kernel.refused && limit < ample) testgen_memory("arena", ample - arena_bytes + 32);
    return testgen_because(TESTGEN_REFUSED, "AllocateTensors() failed");
  }
  if (!LayoutMatches(interpreter.input(0), call)) {
    return testgen_because(TESTGEN_MISCONFIGURED, kLayoutMismatch);
  }
  if (interpreter.Invoke() != kTfLiteOk) return testgen_because(TESTGEN_REFUSED, "Invoke() failed");
  return TESTGEN_OK;
}

}  // namespace

#define TESTGEN_ADAPTER(op, Add, CODE)                                    \
  TESTGEN_API testgen_status testgen_##op(const testgen_call* call,       \
                                          const testgen_##op##_params*) { \
    Resolver resolver;                                                    \
    resolver.Add();                                                       \
    return Interpret(*call, resolver, BuiltinOperator_##CODE);            \
  }

// Only the suite's own operators are linked, so the library need not have the others.
#ifdef TESTGEN_USES_CONV2D
TESTGEN_ADAPTER(conv2d, AddConv2D, CONV_2D)
#endif
#ifdef TESTGEN_USES_DEPTHWISE_CONV2D
TESTGEN_ADAPTER(depthwise_conv2d, AddDepthwiseConv2D, DEPTHWISE_CONV_2D)
#endif
#ifdef TESTGEN_USES_FULLY_CONNECTED
TESTGEN_ADAPTER(fully_connected, AddFullyConnected, FULLY_CONNECTED)
#endif
#ifdef TESTGEN_USES_TRANSPOSE_CONV2D
TESTGEN_ADAPTER(transpose_conv2d, AddTransposeConv, TRANSPOSE_CONV)
#endif
#ifdef TESTGEN_USES_MAX_POOL2D
TESTGEN_ADAPTER(max_pool2d, AddMaxPool2D, MAX_POOL_2D)
#endif
#ifdef TESTGEN_USES_AVERAGE_POOL2D
TESTGEN_ADAPTER(average_pool2d, AddAveragePool2D, AVERAGE_POOL_2D)
#endif
#ifdef TESTGEN_USES_ADD
TESTGEN_ADAPTER(add, AddAdd, ADD)
#endif
#ifdef TESTGEN_USES_SUB
TESTGEN_ADAPTER(sub, AddSub, SUB)
#endif
#ifdef TESTGEN_USES_MUL
TESTGEN_ADAPTER(mul, AddMul, MUL)
#endif
#ifdef TESTGEN_USES_MEAN
TESTGEN_ADAPTER(mean, AddMean, MEAN)
#endif
#ifdef TESTGEN_USES_SOFTMAX
TESTGEN_ADAPTER(softmax, AddSoftmax, SOFTMAX)
#endif
#ifdef TESTGEN_USES_LOGISTIC
TESTGEN_ADAPTER(logistic, AddLogistic, LOGISTIC)
#endif
#ifdef TESTGEN_USES_TANH
TESTGEN_ADAPTER(tanh, AddTanh, TANH)
#endif
#ifdef TESTGEN_USES_PAD
TESTGEN_ADAPTER(pad, AddPad, PAD)
#endif
#ifdef TESTGEN_USES_RESHAPE
TESTGEN_ADAPTER(reshape, AddReshape, RESHAPE)
#endif
#ifdef TESTGEN_USES_QUANTIZE
TESTGEN_ADAPTER(quantize, AddQuantize, QUANTIZE)
#endif
#ifdef TESTGEN_USES_REQUANTIZE
TESTGEN_ADAPTER(requantize, AddQuantize, QUANTIZE)
#endif
#ifdef TESTGEN_USES_DEQUANTIZE
TESTGEN_ADAPTER(dequantize, AddDequantize, DEQUANTIZE)
#endif
#ifdef TESTGEN_USES_RELU
TESTGEN_API testgen_status testgen_relu(const testgen_call* call,
                                        const testgen_relu_params* params) {
  const bool six = params->activation == TESTGEN_ACTIVATION_RELU6;
  Resolver resolver;
  six ? resolver.AddRelu6() : resolver.AddRelu();
  return Interpret(*call, resolver, six ? BuiltinOperator_RELU6 : BuiltinOperator_RELU);
}
#endif
