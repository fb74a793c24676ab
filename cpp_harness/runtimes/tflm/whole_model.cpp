// Runs a whole model through MicroInterpreter, with the memory plan that it makes itself.
#include <string.h>

#include <new>

#include "library.h"
#include "testgen/layer_watch.h"

namespace {

// Only the suite's own operators are linked, so the library need not have the others.
enum {
#define TESTGEN_BUILTIN(id, name, add) kPlaceOf##id,
#include "builtins.inc"
#undef TESTGEN_BUILTIN
  kBuiltinCount
};

struct Kernel {
  BuiltinOperator code;
  Stage invoke;
};

struct Registry {
  MicroMutableOpResolver<kBuiltinCount> resolver;
  Kernel kernels[kBuiltinCount];
  int count;
};

struct {
  const Model* model;
  const testgen_model_params* params;
  const Registry* registry;
  testgen::LayerWatch* watch;
  int32_t invoke;
  bool is_starting;
} run;

const void* Locate(void* context, int32_t place) {
  TfLiteContext* own = static_cast<TfLiteContext*>(context);
  return own->GetEvalTensor(own, run.params->model_index[place])->data.data;
}

Stage KernelOfLayer(int32_t layer) {
  const uint32_t entry = run.model->subgraphs()->Get(0)->operators()->Get(layer)->opcode_index();
  const OperatorCode* codes = run.model->operator_codes()->Get(entry);
  // An old file has only the deprecated field, and a new one at most 127 in it.
  const int32_t old = codes->deprecated_builtin_code(), current = codes->builtin_code();
  const Kernel* kernel = run.registry->kernels;
  while (kernel->code != (old > current ? old : current)) ++kernel;
  return kernel->invoke;
}

// Stands in for every kernel. The interpreter calls them in the model's order.
TfLiteStatus Invoke(TfLiteContext* context, TfLiteNode* node) {
  if (run.is_starting) run.watch->BeginInvoke(run.invoke, Locate, context);
  run.is_starting = false;
  const Stage invoke = KernelOfLayer(run.watch->layer());
  testgen_cost_begin();
  const TfLiteStatus status = invoke(context, node);
  testgen_cost_end();
  if (status == kTfLiteOk) run.watch->EndLayer();
  return status;
}

template <typename Registration>
Stage Intercept(const Registration* found) {
  Registration& registration = const_cast<Registration&>(*found);
  const Stage own = registration.invoke;
  registration.invoke = Invoke;
  return own;
}

// Two of testgen's operators may be one builtin.
void Register(Registry& registry) {
  auto& resolver = registry.resolver;
#define TESTGEN_BUILTIN(id, name, add)                                                         \
  if (resolver.FindOp(BuiltinOperator_##name) == nullptr) {                                    \
    resolver.add();                                                                            \
    registry.kernels[registry.count++] = {BuiltinOperator_##name,                              \
                                          Intercept(resolver.FindOp(BuiltinOperator_##name))}; \
  }
#include "builtins.inc"
#undef TESTGEN_BUILTIN
}

size_t Aligned(size_t bytes) { return (bytes + 15) / 16 * 16; }

}  // namespace

TESTGEN_API testgen_status testgen_model(const testgen_call* call,
                                         const testgen_model_params* params) {
  using testgen::BytesOfOneInvoke;
  if (reinterpret_cast<uintptr_t>(call->result) % 16 != 0) {
    return testgen_because(TESTGEN_UNSUPPORTED, "TFLite Micro aligns every tensor");
  }
  Registry* registry = ::new (testgen_memory("resolver", Aligned(sizeof(Registry)))) Registry();
  Register(*registry);
  testgen::LayerWatch watch(*params);
  run = {GetModel(call->model), params, registry, &watch, 0, false};

  const size_t least = Aligned(static_cast<size_t>(params->arena_bytes) + params->record_bytes);
  const size_t ample = Aligned(2 * least + static_cast<size_t>(params->scratch_bytes));
  const size_t limit = testgen_scratch_limit() / 16 * 16;
  const size_t bytes = limit < least ? least : limit < ample ? limit : ample;
  uint8_t* arena = static_cast<uint8_t*>(testgen_memory("arena", bytes));
  MicroInterpreter interpreter(run.model, registry->resolver, arena, bytes);
  if (interpreter.AllocateTensors() != kTfLiteOk) {
    if (bytes < ample) testgen_memory("arena", ample - bytes + 32);  // That skips the case.
    return testgen_because(TESTGEN_REFUSED, "AllocateTensors() failed");
  }
  if (!LayoutMatches(interpreter.input(0), BytesOfOneInvoke(call->input))) {
    return testgen_because(TESTGEN_MISCONFIGURED, kLayoutMismatch);
  }

  for (; run.invoke < call->input.shape[0]; ++run.invoke) {
    for (int32_t n = 0; n < call->input_count; ++n) {
      const size_t each = BytesOfOneInvoke(call->inputs[n]);
      const char* series = static_cast<const char*>(call->inputs[n].data);
      memcpy(interpreter.input(n)->data.data, series + run.invoke * each, each);
    }
    run.is_starting = true;
    if (interpreter.Invoke() != kTfLiteOk) {
      return testgen_because(TESTGEN_REFUSED, "Invoke() failed");
    }
    for (int32_t n = 0; n < call->output_count; ++n) {
      const size_t each = BytesOfOneInvoke(call->outputs[n]);
      char* series = static_cast<char*>(call->results[n]);
      memcpy(series + run.invoke * each, interpreter.output(n)->data.data, each);
    }
  }
  watch.End(interpreter.arena_used_bytes());
  return TESTGEN_OK;
}
