// Watches a whole model from between its layers: what each one writes, and what it must leave
// alone.
#ifndef TESTGEN_LAYER_WATCH_H_
#define TESTGEN_LAYER_WATCH_H_

#include "testgen/operators.h"

namespace testgen {

// At the first fault it ends the case, and does not return.
class LayerWatch {
 public:
  // Where the tensor with this place in the params' lists is now.
  using Locate = const void* (*)(void* context, int32_t place);

  // It takes memory from the harness.
  explicit LayerWatch(const testgen_model_params& params);

  // Once the inputs are in place, and before the first layer runs.
  void BeginInvoke(int32_t invoke, Locate locate, void* context);
  // Right after each layer, whose span the caller has marked for its cost.
  void EndLayer();
  // After the last invoke.
  void End(size_t arena_bytes) const;

  // The one that runs next.
  int32_t layer() const { return layer_; }

 private:
  int32_t Checksum(int32_t place) const;
  bool IsRight(int32_t place) const;
  bool IsLive(int32_t place) const;
  enum Fault { kWrong, kOverwritten, kLost };
  void Fail(Fault fault, int32_t place) const;

  const testgen_model_params& params_;
  int32_t* checksums_;  // Of each tensor, when it was last written.
  Locate locate_ = nullptr;
  void* context_ = nullptr;
  int32_t invoke_ = 0, layer_ = 0;
  uint64_t cost_ = 0;
};

// One invoke's share of a tensor of the call.
inline size_t BytesOfOneInvoke(const testgen_tensor& series) {
  return testgen_bytes(&series) / static_cast<size_t>(series.shape[0]);
}

}  // namespace testgen

#endif  // TESTGEN_LAYER_WATCH_H_
