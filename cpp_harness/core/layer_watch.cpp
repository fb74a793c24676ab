#include "testgen/layer_watch.h"

#include <string.h>

#include "testgen/call.h"
#include "testgen/compare.h"
#include "testgen/crc32.h"

namespace testgen {

// As in testgen/model/whole_model.py.
enum { kByChecksum = 1, kBySamples = 2 };
static const size_t kSamples = 16;

LayerWatch::LayerWatch(const testgen_model_params& params)
    : params_(params),
      checksums_(static_cast<int32_t*>(testgen_memory(
          "record of the layers", sizeof(int32_t) * static_cast<size_t>(params.tensor_count)))) {}

void LayerWatch::BeginInvoke(int32_t invoke, Locate locate, void* context) {
  invoke_ = invoke;
  layer_ = 0;
  locate_ = locate;
  context_ = context;
  if (invoke == 0 && IsFirstRun()) {
    Record("layer") << "- - -";
    platform::Flush();
  }
  for (int32_t place = 0; place < params_.tensor_count; ++place) {
    if (params_.writer[place] >= 0 && !params_.is_state[place]) continue;
    const int32_t now = Checksum(place);
    if (params_.is_state[place] && invoke > 0 && now != checksums_[place]) Fail(kLost, place);
    checksums_[place] = now;
  }
}

void LayerWatch::EndLayer() {
  const uint64_t cost = LastCost();
  cost_ += cost;
  for (int32_t place = 0; place < params_.tensor_count; ++place) {
    if (IsLive(place) && Checksum(place) != checksums_[place]) Fail(kOverwritten, place);
  }
  for (int32_t place = 0; place < params_.tensor_count; ++place) {
    if (params_.writer[place] != layer_) continue;
    checksums_[place] = Checksum(place);
    // A kernel that is allowed an error of its own may be off anywhere on the way.
    if (!UserGaveTolerance() && !IsRight(place)) Fail(kWrong, place);
  }
  if (IsFirstRun()) {
    Record("layer") << invoke_ << ' ' << layer_ << ' ' << cost;
    platform::Flush();  // If the next layer crashes, this tells which it was.
  }
  ++layer_;
}

void LayerWatch::End(size_t arena_bytes) const {
  if (IsFirstRun()) Record("arena") << arena_bytes;
  SetCost(cost_);
}

int32_t LayerWatch::Checksum(int32_t place) const {
  const size_t bytes = static_cast<size_t>(params_.bytes[place]);
  return static_cast<int32_t>(~UpdateCrc(~0u, locate_(context_, place), bytes) & INT32_MAX);
}

// Whether another layer wrote it, and a later one or the caller will read it.
bool LayerWatch::IsLive(int32_t place) const {
  const int32_t writer = params_.writer[place];
  const bool exists = params_.is_state[place] ? writer != layer_ : writer < layer_;
  return exists && params_.last_reader[place] > layer_;
}

bool LayerWatch::IsRight(int32_t place) const {
  const size_t entry = static_cast<size_t>(invoke_ * params_.tensor_count + place);
  if (params_.check[place] == kByChecksum) return checksums_[place] == params_.checksum[entry];
  if (params_.check[place] != kBySamples) return true;
  const char* data = static_cast<const char*>(locate_(context_, place));
  const size_t count = static_cast<size_t>(params_.bytes[place]) / sizeof(float);
  for (size_t n = 0; n < kSamples; ++n) {
    float value;
    memcpy(&value, data + n * count / kSamples * sizeof(float), sizeof(value));
    const float error = value - params_.samples[entry * kSamples + n];
    if (!(error <= params_.tolerance[place] && -error <= params_.tolerance[place])) return false;
  }
  return true;
}

void LayerWatch::Fail(Fault fault, int32_t place) const {
  static const char* const kNames[] = {"wrong", "overwritten", "lost"};
  Record("layer_fault") << kNames[fault] << ' ' << invoke_ << ' ' << layer_ << ' ' << place;
  static ReportRoom room;  // The outcome keeps pointing at it.
  Report cause(room);
  const bool is_wrong = fault == kWrong;
  if (fault == kLost) {
    cause << "Tensor " << params_.model_index[place] << ", a state, changed before invoke "
          << invoke_;
  } else {
    cause << "Layer " << layer_ << (is_wrong ? " wrote wrong values to" : " overwrote")
          << " tensor " << params_.model_index[place] << " in invoke " << invoke_;
  }
  Interrupt(is_wrong ? Verdict::kWrongValues : Verdict::kStrayWrite, cause.c_str(), 0, 0);
}

}  // namespace testgen
