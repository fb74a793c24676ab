#include "testgen/trial.h"

#include <string.h>

#include "testgen/call.h"
#include "testgen/compact.h"

namespace testgen {

namespace {
class Unheard final : public Text {
  void Put(char) override {}
};
}  // namespace

Trials::Trials(const Kernel& kernel, const Case& test, bool measures_stack)
    : kernel_(kernel),
      test_(test),
      tensors_(test),
      room_(static_cast<uint8_t*>(platform::Allocate(RoomBytes()))),
      measures_stack_(measures_stack) {}

Trials::~Trials() {
  if (room_ != nullptr) platform::Release(room_, RoomBytes());
}

size_t Trials::RoomBytes() const {
  const size_t states = tensors_.Bytes(tensors_.outputs(), tensors_.written());
  return (Arguments::RoomBytes(kernel_, tensors_) + states + 15) / 16 * 16;
}

size_t Trials::BytesNeeded() const {
  return room_ != nullptr ? TheBuffers().bytes_asked() : RoomBytes();
}

// What a kernel writes is placed first, so there a tensor's index is that of its buffer.
void Trials::MoveStates(StateMove move) const {
  uint8_t* kept = room_ + Arguments::RoomBytes(kernel_, tensors_);
  for (int index = tensors_.outputs(); index < tensors_.written(); ++index) {
    uint8_t* buffer = TheBuffers().DataAt(index);
    const size_t bytes = tensors_.BytesAt(index);
    if (move == StateMove::kReset) ResetState(tensors_[index], buffer, bytes);
    if (move == StateMove::kRestore) memcpy(buffer, kept, bytes);
    if (move == StateMove::kKeep) memcpy(kept, buffer, bytes);
    kept += bytes;
  }
}

static void SendOutput(const void* output, size_t bytes) {
  const size_t kBytesInRecord = 64;
  for (size_t start = 0; start < bytes && platform::WantsRecords(); start += kBytesInRecord) {
    Record record("output");
    record << start << ' ';
    for (size_t i = start; i < bytes && i < start + kBytesInRecord; ++i) {
      record << Hex{static_cast<const uint8_t*>(output)[i], 2};
    }
  }
}

// The bounds are those of the outputs, and their halvings those of the first.
inline Expected Trials::ExpectedAt(int index, int32_t step) const {
  const Bounds* bounds = index < tensors_.outputs() ? test_.bounds : nullptr;
  const uint8_t* halvings = nullptr;
  if (index == 0 && bounds != nullptr && bounds->halvings != nullptr) {
    halvings = static_cast<const uint8_t*>(bounds->halvings) +
               static_cast<size_t>(step) * testgen_elements(&tensors_[0]);
  }
  return {tensors_[index],
          tensors_.DataAt(index, step),
          test_.tolerance,
          bounds,
          halvings,
          tensors_.written() > 1 ? tensors_.NameAt(index) : nullptr,
          tensors_.steps() != 0 ? step : kNoStep};
}

// Never inlined, so that its variables are off the stack while the kernel runs.
__attribute__((noinline)) void Trials::Judge(int32_t step, Text* report, Outcome& outcome) const {
  const Buffers& buffers = TheBuffers();
  Unheard unheard;
  int wrong = 0, shown = 0;
  for (int turn = 0; turn < tensors_.written(); ++turn) {
    // States come first, as outputs are computed from them.
    int index = tensors_.outputs() + turn;
    if (index >= tensors_.written()) index -= tensors_.written();
    Text& text = report != nullptr && wrong == 0 ? *report : unheard;
    if (!FindMismatch(ExpectedAt(index, step), buffers.DataAt(index), text)) continue;
    if (wrong++ == 0) shown = index;
  }
  if ((outcome.place = buffers.FindStrayWrite()).buffer != nullptr) {
    outcome.verdict = Verdict::kStrayWrite;
  } else if ((outcome.place = buffers.FindChangedInput()).buffer != nullptr) {
    outcome.verdict = Verdict::kInputChanged;
  } else if (wrong != 0) {
    outcome.verdict = Verdict::kWrongValues;
  }
  if (report == nullptr || !outcome.failed()) return;
  if (wrong > 1) *report << "In all, " << wrong << " tensors are wrong.\n";
  Record("tensor") << tensors_.NameAt(shown) << ' ' << step;
  SendOutput(buffers.DataAt(shown), tensors_.BytesAt(shown));
}

// Room for a table, for widened and padded copies of every tensor, and for every window unrolled.
size_t Trials::FairScratch() const {
  const size_t windows = test_.operations < SIZE_MAX ? test_.operations : SIZE_MAX;
  const uint64_t bytes = 65536 + uint64_t{64} * tensors_.Bytes(0, tensors_.count()) +
                         uint64_t{16} * Quotient(windows, tensors_.OutputsOfOneWindow());
  return bytes < SIZE_MAX / 32 ? static_cast<size_t>(bytes) : SIZE_MAX / 32;
}

inline void Trials::TakeCensus(bool is_first, Outcome& outcome) {
  Buffers::Census census = TheBuffers().TakeCensus();
  if (outcome.verdict == Verdict::kNoMemory || outcome.verdict == Verdict::kBadScratch) {
    if (outcome.place.buffer == kScratch && outcome.place.bytes < SIZE_MAX / 2) {
      census.scratch_asked = outcome.place.bytes += census.scratch_asked;
    }
    // A kernel may be generous with RAM that is there, but not get a case skipped that way.
    if (outcome.place.buffer == kScratch && outcome.place.bytes > FairScratch()) {
      outcome.verdict = Verdict::kBadScratch;
    }
  }
  if (is_first) needs_ = census;
  if (census.scratch_asked > needs_.scratch_asked) needs_.scratch_asked = census.scratch_asked;
  if (census.scratch_touched > needs_.scratch_touched) {
    needs_.scratch_touched = census.scratch_touched;
  }
}

void Trials::RunStep(const Layout& layout, Spacing spacing, bool copy_inputs, int32_t step,
                     Text* report) {
  const bool is_first = !has_run_;
  Buffers& buffers = TheBuffers();
  buffers.Begin(layout.fill);
  BeginStep(tensors_.steps() != 0 ? step : kNoStep);
  Arguments arguments(kernel_, test_, tensors_, step, room_);
  Placer placer(buffers, layout, spacing, needs_);
  const size_t kGenerous = 4 << 20;
  const Watching watching = {test_.operations, &placer, kGenerous + 4 * FairScratch(), is_first,
                             is_first && measures_stack_};
  // Spacing must not take the RAM of an adapter that looks at testgen_scratch_limit() first.
  const bool fits = placer.PlaceOperands(arguments, copy_inputs) &&
                    (spacing == Spacing::kShortGuards || needs_.scratch_asked == 0 ||
                     testgen_scratch_limit() >= needs_.scratch_asked);
  Outcome& outcome = TheOutcome();
  // On the host, a crash or a hang in the first run ends the program without another word.
  const bool announces_step =
      !platform::kIsTiny && is_first && tensors_.steps() != 0 && platform::CountUnit() == nullptr;
  if (announces_step) {
    Record("step") << step;
    platform::Flush();
  }
  if (fits) MoveStates(step == 0 ? StateMove::kReset : StateMove::kRestore);
  fits ? CallWatched(kernel_.adapter, arguments, watching) : outcome.Set(Verdict::kNoMemory);
  if (announces_step && step + 1 == tensors_.steps()) Record("step") << '-';
  buffers.Unpoison();
  if (outcome.passed()) Judge(step, report, outcome);
  if (outcome.passed()) MoveStates(StateMove::kKeep);
  if (fits) TakeCensus(is_first && step == 0, outcome);
  if (fits && is_first) {
    cost_ = (step != 0 ? cost_ : 0) + LastCost();
    if (step == 0 || LastPeakStack() > peak_stack_) peak_stack_ = LastPeakStack();
  }
  was_fenced_ = spacing == Spacing::kFences;
  unaligned_ = placer.unaligned();
  buffers.ReleaseAll();
  BeginStep(kNoStep);
}

const Outcome& Trials::Run(const Layout& layout, Text* report) {
  // The ways, best first. Inputs left in flash have no guards, but the values can still be checked.
  const bool apart = layout.position != Position::kPacked;
  const bool has_fences = apart && platform::HasFences();
  const bool needs_fences = layout.position == Position::kFenceAfter;
  Outcome& outcome = TheOutcome();
  outcome.Set(Verdict::kNoMemory);
  if (tensors_.written() > Buffers::kMostOperands) {
    outcome.Set(Verdict::kUnsupported, "Too many outputs to guard on this target");
  }
  if (room_ == nullptr) return outcome;
  for (int way = 0; way < 6 && outcome.verdict == Verdict::kNoMemory; ++way) {
    const Spacing spacing = static_cast<Spacing>(way % 3);
    const bool copy_inputs = way < 3;
    const bool applies = spacing == Spacing::kFences
                             ? has_fences && copy_inputs && (needs_fences || layout.unaligned == 0)
                             : !needs_fences && (apart || spacing == Spacing::kShortGuards);
    if (!applies) continue;
    BeginComparing();
    int32_t step = 0;
    do {
      RunStep(layout, spacing, copy_inputs, step, report);
    } while (outcome.passed() && ++step < tensors_.steps());
  }
  has_run_ = true;
  return outcome;
}

}  // namespace testgen
