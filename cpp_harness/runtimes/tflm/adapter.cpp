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

struct {
  const testgen_call* call;
  Stage prepare;
  Stage invoke;
  bool refused;
} kernel;

TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode* node) {
  const TfLiteStatus status = kernel.prepare != nullptr ? kernel.prepare(context, node) : kTfLiteOk;
  kernel.refused = status != kTfLiteOk;
  return status;
}

// Points the kernel at the harness's guarded buffers: within the arena, a stray write would hide.
TfLiteStatus Invoke(TfLiteContext* context, TfLiteNode* node) {
  GetMutableEvalInput(context, node, 0)->data.data = const_cast<void*>(kernel.call->input.data);
  GetEvalOutput(context, node, 0)->data.data = kernel.call->result;
  testgen_cost_begin();
  const TfLiteStatus status = kernel.invoke(context, node);
  testgen_cost_end();
  return status;
}

template <typename Registration>
void Intercept(const Registration* found, const testgen_call& call) {
  Registration& registration = const_cast<Registration&>(*found);
  kernel = {&call, registration.prepare, registration.invoke, false};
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
  Intercept(resolver.FindOp(code), call);

  // The least is what the reference kernels need. Optimized ones want scratch space as well.
  const size_t weights = testgen_elements(&call.filter);
  const size_t least = 2048 + testgen_bytes(&call.input) + testgen_bytes(&call.output) +
                       (call.filter.dtype == TESTGEN_INT4 ? weights : 0) +
                       32 * static_cast<size_t>(call.output.shape[call.output.rank - 1]);
  const size_t ample = 2 * least + 16 * weights + 8192;
  const size_t limit = testgen_scratch_limit();
  const size_t arena_bytes = limit < least ? least : limit < ample ? limit : ample;
  uint8_t* arena = static_cast<uint8_t*>(testgen_scratch(arena_bytes));

  MicroInterpreter interpreter(GetModel(call.model), resolver, arena, arena_bytes);
  if (interpreter.AllocateTensors() != kTfLiteOk) {
    if (!kernel.refused && arena_bytes < ample) testgen_scratch(ample - arena_bytes + 16);
    return testgen_because(TESTGEN_REFUSED, "AllocateTensors() failed");
  }
  if (!LayoutMatches(interpreter.input(0), call)) {
    return testgen_because(TESTGEN_MISCONFIGURED, kLayoutMismatch);
  }
  if (interpreter.Invoke() != kTfLiteOk) return testgen_because(TESTGEN_REFUSED, "Invoke() failed");
  return TESTGEN_OK;
}

}  // namespace

TESTGEN_API testgen_status testgen_conv2d(const testgen_call* call, const testgen_conv2d_params*) {
  Resolver resolver;
  resolver.AddConv2D();
  return Interpret(*call, resolver, BuiltinOperator_CONV_2D);
}
