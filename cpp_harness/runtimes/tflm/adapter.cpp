// Runs a case's one-operator model through MicroInterpreter.
#include <initializer_list>

#include "library.h"

namespace {

using Resolver = MicroMutableOpResolver<1>;

const int kMostScratchBuffers = 12;  // For one operator, as TFLite Micro has it.

// Where the call has an input of the model's operator.
struct Operand {
  enum Source { kInput, kVariadicInput, kConstant, kState, kModelOnly } source;
  int index;  // In `inputs` or `states`. After a variadic input, it counts from the end.
};

struct Builtin {
  BuiltinOperator code;
  bool keeps_sums;  // Whether its kernel asks for up to 8 bytes for each one that it writes.
  std::initializer_list<Operand> operands;
};

struct {
  const testgen_call* call;
  const Builtin* builtin;
  void* (*init)(TfLiteContext*, const char*, size_t);
  Stage prepare;
  Stage invoke;
  bool refused;
  size_t arena_bytes, ample_bytes;
  int scratch_count, persistent_count;
  ScratchBufferHandle scratch[kMostScratchBuffers];  // Null where the arena holds it.
} kernel;

// If the target's RAM made the arena smaller than is ample, this skips the case and does not
// return.
void SkipIfArenaIsCutShort() {
  if (kernel.arena_bytes < kernel.ample_bytes) {
    testgen_memory("arena", kernel.ample_bytes - kernel.arena_bytes + 32);
  }
}

#ifdef TENSORFLOW_LITE_MICRO_MICRO_INTERPRETER_CONTEXT_H_

const size_t kUnwatchedBytes = 0;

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
      return FromArena(real_->AllocatePersistentBuffer(bytes));
    }
    ++kernel.persistent_count;
    return testgen_memory("persistent buffer", bytes);
  }

  TfLiteTensor* AllocateTempTfLiteTensor(int index) override {
    return FromArena(real_->AllocateTempTfLiteTensor(index));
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

  // A kernel that is given null would crash or refuse, through no fault of its own.
  template <typename T>
  static T* FromArena(T* memory) {
    if (memory == nullptr) SkipIfArenaIsCutShort();
    return memory;
  }

  TfLiteContext* context_;
  MicroInterpreterContext* real_;

  TF_LITE_REMOVE_VIRTUAL_DELETE
};

#else

// An older release has no context to derive from, so its scratch stays in the arena, and we cannot
// see the arena run out while a kernel makes its tables.
const size_t kUnwatchedBytes = 2100;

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

// How many tensors the call has for this operand.
int TensorCount(const Operand& operand) {
  if (operand.source != Operand::kVariadicInput) return 1;
  int count = kernel.call->input_count;
  for (const Operand& other : kernel.builtin->operands) {
    count -= other.source == Operand::kInput || other.source == Operand::kConstant;
  }
  return count;
}

const testgen_tensor& InputOf(const Operand& operand, int offset = 0) {
  const testgen_call& call = *kernel.call;
  return call.inputs[(operand.index < 0 ? call.input_count : 0) + operand.index + offset];
}

// Null for an absent tensor, and for one that only the model has.
void* DataOf(const Operand& operand, int offset) {
  if (operand.source == Operand::kModelOnly) return nullptr;
  if (operand.source == Operand::kState) return kernel.call->state_buffers[operand.index];
  return const_cast<void*>(InputOf(operand, offset).data);
}

// Points the kernel at the harness's guarded buffers: within the arena, a stray write would hide.
// The variable tensor of a state is then that state's buffer, and so needs no copying.
TfLiteStatus Invoke(TfLiteContext* context, TfLiteNode* node) {
  int place = 0;
  for (const Operand& operand : kernel.builtin->operands) {
    for (int n = 0; n < TensorCount(operand); ++n, ++place) {
      void* data = DataOf(operand, n);
      if (data != nullptr) GetMutableEvalInput(context, node, place)->data.data = data;
    }
  }
  for (int n = 0; n < kernel.call->output_count; ++n) {
    GetEvalOutput(context, node, n)->data.data = kernel.call->results[n];
  }
  GuardingContext::HandOutScratch(context);
  testgen_cost_begin();
  const TfLiteStatus status = kernel.invoke(context, node);
  testgen_cost_end();
  return status;
}

template <typename Registration>
void Intercept(const Registration* found, const testgen_call& call, const Builtin& builtin) {
  Registration& registration = const_cast<Registration&>(*found);
  kernel = {};
  kernel.call = &call;
  kernel.builtin = &builtin;
  kernel.init = registration.init;
  kernel.prepare = registration.prepare;
  kernel.invoke = registration.invoke;
  registration.init = Init;
  registration.prepare = Prepare;
  registration.invoke = Invoke;
}

size_t BytesOf(const testgen_tensor* tensors, int count) {
  size_t bytes = 0;
  for (int n = 0; n < count; ++n) bytes += testgen_bytes(&tensors[n]);
  return bytes;
}

// The least is what a reference kernel needs to start. Optimized ones want scratch space as well.
void SizeArena(const testgen_call& call, const Builtin& builtin) {
  const size_t kBytesPerTensor = 160;
  const int tensors = call.input_count + call.output_count + call.state_count;
  const size_t written =
      BytesOf(call.outputs, call.output_count) + BytesOf(call.states, call.state_count);
  size_t least = 2048 + kUnwatchedBytes + BytesOf(call.inputs, call.input_count) + written;
  if (tensors > 5) least += kBytesPerTensor * (tensors - 5);
  size_t weights = 0;
  for (const Operand& operand : builtin.operands) {
    if (operand.source != Operand::kConstant) continue;
    const testgen_tensor& constant = InputOf(operand);
    weights += testgen_elements(&constant);
    least -= testgen_bytes(&constant);  // It stays in the model, unless it has to be unpacked.
    if (constant.dtype == TESTGEN_INT4) least += testgen_elements(&constant);
  }
  if (weights != 0 && call.output.rank != 0) least += 32 * call.output.shape[call.output.rank - 1];
  const size_t sums = builtin.keeps_sums ? 8 * written : 0;
  const size_t ample = (2 * least + sums + 16 * weights + 8192) / 16 * 16;
  const size_t limit = testgen_scratch_limit();
  // Whole units of 16, so that it stays aligned even where it ends at a fence.
  kernel.arena_bytes = (limit < least ? least + 15 : limit < ample ? limit : ample) / 16 * 16;
  kernel.ample_bytes = ample;
}

[[maybe_unused]] bool ModelIs(const testgen_call& call, BuiltinOperator code) {
  return GetModel(call.model)->operator_codes()->Get(0)->builtin_code() == code;
}

testgen_status Interpret(const testgen_call& call, Resolver& resolver, const Builtin& builtin) {
  if (reinterpret_cast<uintptr_t>(call.result) % 16 != 0) {
    return testgen_because(TESTGEN_UNSUPPORTED, "TFLite Micro aligns every tensor");
  }
  Intercept(resolver.FindOp(builtin.code), call, builtin);
  SizeArena(call, builtin);
  uint8_t* arena = static_cast<uint8_t*>(testgen_memory("arena", kernel.arena_bytes));

  MicroInterpreter interpreter(GetModel(call.model), resolver, arena, kernel.arena_bytes);
  if (interpreter.AllocateTensors() != kTfLiteOk) {
    if (!kernel.refused) SkipIfArenaIsCutShort();
    return testgen_because(TESTGEN_REFUSED, "AllocateTensors() failed");
  }
  if (!LayoutMatches(interpreter.input(0), testgen_bytes(&call.input))) {
    return testgen_because(TESTGEN_MISCONFIGURED, kLayoutMismatch);
  }
  if (interpreter.Invoke() != kTfLiteOk) return testgen_because(TESTGEN_REFUSED, "Invoke() failed");
  return TESTGEN_OK;
}

}  // namespace

#include "entry_points.inc"
