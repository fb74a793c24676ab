#include "testgen/experiments.h"

namespace testgen {

// Only a read that ends within the last 16 bytes can escape a fence after an aligned buffer.
static bool OnlyUnalignedShows(const Outcome& outcome) {
  return outcome.verdict == Verdict::kStrayRead && outcome.place.side == Side::kAfter &&
         outcome.place.distance < platform::kReadSlack + 16;
}

static void Withdraw(Report* report) {
  if (report == nullptr) return;
  report->Clear();
  Record("withdrawn") << '-';
}

// An adapter may decline unaligned buffers, all of them or only those that it writes.
static void RunAsUnalignedAsAllowed(Trials& trials, Report* report, Trial& result) {
  const uint32_t written = 2 * BitOfTensor(trials.tensors().written() - 1) - 1;
  const uint32_t kept_aligned[] = {0, written, kAllTensors, ~uint32_t{0}};
  for (const uint32_t aligned : kept_aligned) {
    result.layout.unaligned &= ~aligned;
    result.outcome = trials.Run(result.layout, report);
    if (result.outcome.verdict != Verdict::kUnsupported) return;
  }
}

void RunAgainstFences(Trials& trials, uint32_t may_be_unaligned, Report* report, Trial& result) {
  Outcome& outcome = result.outcome;
  if (!platform::HasFences()) return outcome.Set(Verdict::kPassed);
  // A sanitizer ends the program at its first report, so it gets only what was promised.
  result.layout = {kFirstFill, Position::kFenceAfter,
                   platform::IsSanitized() ? may_be_unaligned : ~uint32_t{0}};
  RunAsUnalignedAsAllowed(trials, report, result);
  if (!outcome.failed()) return outcome.Set(Verdict::kPassed);
  if ((trials.unaligned() & ~may_be_unaligned) == 0) return;

  // A kernel that counts on the promised alignment may now do anything. But it writes its scratch
  // before it reads it, so if it only slid past the end, a write is what faulted.
  const Layout beyond_promise = result.layout;
  result.layout.unaligned &= may_be_unaligned;
  if (trials.Run(result.layout).failed()) {
    Withdraw(report);
    const Outcome& again = trials.Run(result.layout, report);
    if (again.failed()) outcome = again;
  } else if (OnlyUnalignedShows(outcome)) {
    result.layout = beyond_promise;
  } else if (trials.Run(beyond_promise).failed()) {
    Withdraw(report);
    outcome.Set(Verdict::kPassed);
  }
}

bool FindStrayAccess(Trials& trials, uint8_t fill, Trial& result) {
  result.layout = {fill, Position::kFenceBefore, 0};
  result.outcome = trials.Run(result.layout);
  const bool found = result.outcome.left_its_buffers();
  if (!platform::HasFences() || (found && result.outcome.located())) return found;
  Trial other;
  RunAgainstFences(trials, 0, nullptr, other);
  const bool says_less = found && other.outcome.verdict == Verdict::kStrayRead;
  if (other.outcome.left_its_buffers() && !says_less) result = other;
  return result.outcome.left_its_buffers();
}

static bool FailsTwice(Trials& trials, const Layout& layout) {
  return trials.Run(layout).failed() && trials.Run(layout).failed();
}

// The order has no period, so a fault that comes with the count of calls cannot follow it.
static bool FailureFollowsLayout(Trials& trials, const Layout& failing, const Layout& passing) {
  for (const char* turn = "FPPFFPFPPPFP"; *turn != '\0'; ++turn) {
    const bool should_fail = *turn == 'F';
    if (trials.Run(should_fail ? failing : passing).failed() != should_fail) return false;
  }
  return true;
}

static const char* BufferThatNeedsAlignment(Trials& trials, Layout layout, uint32_t suspects) {
  const Tensors& tensors = trials.tensors();
  for (int index = 0; index < tensors.count() && index < kLastTensorBit; ++index) {
    layout.unaligned = suspects & BitOfTensor(index);
    if (layout.unaligned != 0 && FailsTwice(trials, layout)) return tensors.NameAt(index);
  }
  return nullptr;
}

Cause FindCause(Trials& trials, const Trial& failure) {
  const Layout& layout = failure.layout;
  const Cause kUnknown = {Trigger::kUnknown, nullptr};
  const Cause kEarlierCalls = {Trigger::kEarlierCalls, nullptr};
  if (!FailsTwice(trials, layout)) return kEarlierCalls;
  const uint32_t unaligned = trials.unaligned();
  const bool is_first = layout.position == Position::kPacked && layout.unaligned == 0;
  // A fill, or a buffer's nearness to a fence, only shows a stray access and does not cause it.
  const bool merely_shown = failure.outcome.left_its_buffers() &&
                            (unaligned == 0 || layout.position == Position::kFenceAfter);
  if (is_first || merely_shown) return kUnknown;

  // The control differs in the suspect alone.
  const Layout control = {kFirstFill, layout.position, 0};
  if (!trials.Run(control).passed()) {
    return trials.Run(kFirstLayout).failed() ? kEarlierCalls : kUnknown;
  }
  if (!FailureFollowsLayout(trials, layout, control)) return kEarlierCalls;
  if (layout.fill != control.fill) return {Trigger::kFill, nullptr};
  return {Trigger::kAlignment, BufferThatNeedsAlignment(trials, layout, unaligned)};
}

}  // namespace testgen
