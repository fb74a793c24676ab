#include "testgen/trial.h"

#include "testgen/call.h"
#include "testgen/compare.h"

namespace testgen {

namespace {
class Unheard final : public Text {
  void Put(char) override {}
};
}  // namespace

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

void Trials::Judge(const void* output, Text* report, Outcome& outcome) const {
  Unheard unheard;
  const bool wrong = FindMismatch(test_, output, report != nullptr ? *report : unheard);
  if ((outcome.place = TheBuffers().FindStrayWrite()).buffer != nullptr) {
    outcome.verdict = Verdict::kStrayWrite;
  } else if ((outcome.place = TheBuffers().FindChangedInput()).buffer != nullptr) {
    outcome.verdict = Verdict::kInputChanged;
  } else if (wrong) {
    outcome.verdict = Verdict::kWrongValues;
  }
  if (report != nullptr && outcome.failed()) SendOutput(output, testgen_bytes(&test_.call.output));
}

// Room for a table, for widened and padded copies of every tensor, and for every window unrolled.
size_t Trials::FairScratch() const {
  const size_t windows = test_.operations < SIZE_MAX ? test_.operations : SIZE_MAX;
  const uint64_t bytes = 65536 + uint64_t{64} * TensorBytes(test_.call) +
                         uint64_t{16} * (windows / OutputsOfOneWindow(test_.call));
  return bytes < SIZE_MAX / 32 ? static_cast<size_t>(bytes) : SIZE_MAX / 32;
}

void Trials::TakeCensus(bool is_first, Outcome& outcome) {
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

void Trials::RunSpaced(const Layout& layout, Spacing spacing, bool copy_inputs, Text* report) {
  const bool is_first = !has_run_;
  Buffers& buffers = TheBuffers();
  buffers.Begin(layout.fill);
  Arguments arguments(adapter_, test_);
  Placer placer(buffers, layout, spacing, needs_);
  const size_t kGenerous = 4 << 20;
  const Watching watching = {test_.operations, &placer, kGenerous + 4 * FairScratch(), is_first,
                             is_first && measures_stack_};
  // Spacing must not take the RAM of an adapter that looks at testgen_scratch_limit() first.
  const bool fits = placer.PlaceOperands(arguments, copy_inputs) &&
                    (spacing == Spacing::kShortGuards || needs_.scratch_asked == 0 ||
                     testgen_scratch_limit() >= needs_.scratch_asked);
  Outcome& outcome = TheOutcome();
  fits ? CallWatched(adapter_, arguments, watching) : outcome.Set(Verdict::kNoMemory);
  buffers.Unpoison();
  if (outcome.passed()) Judge(arguments.call().result, report, outcome);
  if (fits) TakeCensus(is_first, outcome);
  if (fits && is_first) {
    cost_ = LastCost();
    peak_stack_ = LastPeakStack();
  }
  was_fenced_ = spacing == Spacing::kFences;
  unaligned_ = placer.unaligned();
  buffers.ReleaseAll();
}

const Outcome& Trials::Run(const Layout& layout, Text* report) {
  // The ways, best first. Inputs left in flash have no guards, but the values can still be checked.
  const bool apart = layout.position != Position::kPacked;
  const bool has_fences = apart && platform::HasFences();
  const bool needs_fences = layout.position == Position::kFenceAfter;
  Outcome& outcome = TheOutcome();
  outcome.Set(Verdict::kNoMemory);
  for (int way = 0; way < 6 && outcome.verdict == Verdict::kNoMemory; ++way) {
    const Spacing spacing = static_cast<Spacing>(way % 3);
    const bool copy_inputs = way < 3;
    const bool applies = spacing == Spacing::kFences
                             ? has_fences && copy_inputs && (needs_fences || layout.unaligned == 0)
                             : !needs_fences && (apart || spacing == Spacing::kShortGuards);
    if (applies) RunSpaced(layout, spacing, copy_inputs, report);
  }
  has_run_ = true;
  return outcome;
}

const char* Trials::NameOfOperand(int index) const {
  Operand operand = Operand();
  Arguments(adapter_, test_).Get(index, operand);
  return operand.contents.name;
}

}  // namespace testgen
