// Runs a model's layers through their adapters, over one planned arena with no guards inside it.
#include "testgen/chain.h"

#include <string.h>

#include "testgen/call.h"
#include "testgen/layer_watch.h"

namespace testgen {
namespace {

// Scratch comes first and is handed out from its end, so that an overrun meets the tensors.
struct {
  const testgen_model_params* params;
  uint8_t* tensors;
  size_t scratch_bytes, scratch_taken, most_scratch_taken;
} arena;

uint8_t* At(int32_t place) { return arena.tensors + arena.params->offset[place]; }

const void* Locate(void*, int32_t place) { return At(place); }

void* LendScratch(size_t bytes) {
  if (bytes > arena.scratch_bytes - arena.scratch_taken) return nullptr;
  arena.scratch_taken += (bytes + 15) / 16 * 16;
  if (arena.scratch_taken > arena.most_scratch_taken)
    arena.most_scratch_taken = arena.scratch_taken;
  return arena.tensors - arena.scratch_taken;
}

size_t LargestRoom(const ChainedLayer* layers, int32_t count) {
  size_t largest = 0;
  for (const ChainedLayer* layer = layers; layer != layers + count; ++layer) {
    const size_t bytes = Arguments::RoomBytes(layer->kernel(), Tensors(*layer->test));
    if (bytes > largest) largest = bytes;
  }
  return largest;
}

testgen_status RunLayer(const ChainedLayer& layer, int32_t invoke, void* room) {
  const Tensors tensors(*layer.test);
  Arguments arguments(layer.kernel(), *layer.test, tensors, tensors.steps() ? invoke : 0, room);
  Operand operand;
  for (int index = 0; index < tensors.count() && arguments.Get(index, operand); ++index) {
    if (layer.places[index] < 0) continue;
    uint8_t* data = At(layer.places[index]);
    memcpy(operand.pointer, &data, sizeof(data));
  }
  arguments.FillNamedFields();
  arena.scratch_taken = 0;
  testgen_cost_begin();
  const testgen_status status = layer.kernel().adapter(&arguments.call(), arguments.params());
  testgen_cost_end();
  return status;
}

void ResetStates(const ChainedLayer& layer) {
  const Tensors tensors(*layer.test);
  for (int index = tensors.outputs(); index < tensors.written(); ++index) {
    ResetState(tensors[index], At(layer.places[index]), tensors.BytesAt(index));
  }
}

}  // namespace
}  // namespace testgen

TESTGEN_API testgen_status testgen_model(const testgen_call* call,
                                         const testgen_model_params* params) {
  using namespace testgen;
  if (reinterpret_cast<uintptr_t>(call->result) % 16 != 0) {
    return testgen_because(TESTGEN_UNSUPPORTED, "the arena aligns every tensor");
  }
  const ChainedLayer* layers = static_cast<const ChainedLayer*>(call->model);
  LayerWatch watch(*params);
  void* room =
      testgen_memory("arguments", (LargestRoom(layers, params->layer_count) + 15) / 16 * 16);
  const size_t planned = static_cast<size_t>(params->arena_bytes), limit = testgen_scratch_limit();
  const size_t spare = limit > planned ? limit - planned : 0;
  const size_t ample = static_cast<size_t>(params->scratch_bytes);
  const size_t scratch = (spare < ample ? spare : ample) / 16 * 16;
  uint8_t* memory = static_cast<uint8_t*>(testgen_memory("arena", scratch + planned));
  arena = {params, memory + scratch, scratch, 0, 0};
  ServeMemoryFrom(LendScratch);

  for (int32_t layer = 0; layer < params->layer_count; ++layer) ResetStates(layers[layer]);
  for (int32_t invoke = 0; invoke < call->input.shape[0]; ++invoke) {
    // The inputs have the first places.
    for (int32_t n = 0; n < call->input_count; ++n) {
      const size_t bytes = BytesOfOneInvoke(call->inputs[n]);
      memcpy(At(n), static_cast<const char*>(call->inputs[n].data) + invoke * bytes, bytes);
    }
    watch.BeginInvoke(invoke, Locate, nullptr);
    while (watch.layer() < params->layer_count) {
      const testgen_status status = RunLayer(layers[watch.layer()], invoke, room);
      if (status != TESTGEN_OK) return status;
      watch.EndLayer();
    }
    for (int32_t n = 0; n < call->output_count; ++n) {
      const size_t bytes = BytesOfOneInvoke(call->outputs[n]);
      memcpy(static_cast<char*>(call->results[n]) + invoke * bytes, At(params->output_place[n]),
             bytes);
    }
  }
  watch.End(planned + arena.most_scratch_taken);
  return TESTGEN_OK;
}
