#include "testgen/check.h"

#include "testgen/experiments.h"

namespace testgen {

namespace {

// The run that decided a case.
struct Decision : Trial {
  Cause cause;
  const char* layout_name;
};

}  // namespace

static void RunLayouts(Trials& trials, Decision& last, Report& report) {
  const auto passes = [&](const char* name, const Layout& layout) {
    last.layout_name = name;
    last.layout = layout;
    return (last.outcome = trials.Run(layout, &report)).passed();
  };
  if (!passes("first", kFirstLayout)) return;
  if (!passes("refilled", {kSecondFill, Position::kFenceBefore, 0})) return;
  // With no fences, it takes both fills to see every write into the long guards.
  const Position position = trials.was_fenced() ? Position::kPacked : Position::kFenceBefore;
  const bool takes_unaligned = passes("shifted", {kFirstFill, position, kAllTensors});
  if (last.outcome.failed()) return;

  RunAgainstFences(trials, takes_unaligned ? kAllTensors : 0, &report, last);
  if (last.outcome.passed() && !takes_unaligned) last.layout_name = "refilled";
  // The first run strayed just as well, unseen.
  if (last.outcome.left_its_buffers()) last.layout_name = "first";
}

// A stray access may lie behind any of these, and a guard can blame the wrong buffer.
static bool NeedsCloserLook(const Decision& last) {
  const Outcome& outcome = last.outcome;
  if (last.layout.unaligned != 0 || last.layout.position == Position::kFenceAfter) return false;
  if (outcome.verdict == Verdict::kCrash) return !outcome.unaligned;
  return !outcome.located() &&
         (outcome.verdict == Verdict::kWrongValues || outcome.verdict == Verdict::kStrayWrite ||
          outcome.verdict == Verdict::kInputChanged);
}

// True if `stray` is a read that is worth a mention, and the failure stays what it was.
static bool LookCloser(Trials& trials, Trial& last, Trial& stray) {
  if (!FindStrayAccess(trials, last.layout.fill, stray)) return false;
  const Verdict verdict = last.outcome.verdict, found = stray.outcome.verdict;
  // Values that are wrong from the first run on tell the diagnosis more than a read does.
  const bool read_explains = verdict == Verdict::kCrash ||
                             (verdict == Verdict::kWrongValues && last.layout.fill != kFirstFill);
  if (found == Verdict::kStrayRead && !read_explains) return true;
  if (found == Verdict::kInputChanged && verdict == Verdict::kStrayWrite) return false;
  // A fence stops the first stray write, and a guard shows the furthest.
  const Place& seen = last.outcome.place;
  Place& place = stray.outcome.place;
  if (platform::HasFences() && found == verdict && place.buffer == seen.buffer &&
      place.side == seen.side && place.distance <= Buffers::kGuardBytes) {
    place = seen;
  }
  last = stray;
  return false;
}

// Each run of a hang takes the whole timeout, and the others say all there is to say.
static bool IsWorthRerunning(const Outcome& outcome) {
  return outcome.failed() && outcome.verdict != Verdict::kHang &&
         outcome.verdict != Verdict::kStackOverflow && outcome.verdict != Verdict::kMisconfigured &&
         outcome.verdict != Verdict::kBadScratch;
}

static void WriteCause(const Cause& cause, Text& report) {
  if (cause.trigger == Trigger::kFill) {
    report << "It passes with other bytes in the output, scratch and guards.\n";
  } else if (cause.trigger == Trigger::kEarlierCalls) {
    report << "The same call also passed, so it depends on earlier calls.\n";
  } else if (cause.trigger == Trigger::kAlignment) {
    report << "It passes with every buffer on a 16-byte boundary";
    if (cause.buffer != nullptr)
      report << ", and fails with only the " << TitleOf(cause.buffer) << " off one";
    report << ".\n";
  }
}

static void WriteLocated(const Outcome& outcome, Text& report) {
  if (!WriteHeadline(outcome, report)) return;
  if (outcome.pc != 0) report << " at pc 0x" << Hex{outcome.pc, 8};
  report << ".\n";
}

static void Describe(const Trials& trials, const Decision& last, Report& report) {
  const Outcome& outcome = last.outcome;
  if (outcome.verdict == Verdict::kNoMemory) {
    report << "It needs at least " << trials.BytesNeeded() << " bytes of RAM (output "
           << trials.tensors().Bytes(0, trials.tensors().outputs()) << "), and "
           << platform::Available() << " are free.\n";
  }
  WriteAdvice(outcome, report);
  WriteCause(last.cause, report);
  // `testgen run` turns addresses into source lines, so it gets the headlines that have them apart.
  if (outcome.located()) SendFault(outcome);
  report.InsertAtStart();
  if (!outcome.located()) WriteLocated(outcome, report);
  Record("note") << report.c_str();
  if (outcome.located()) WriteLocated(outcome, report);
  report.InsertAtEnd();
}

static void Blame(const Decision& last) {
  static const char* const kTriggers[] = {nullptr, "alignment", "fill", "earlier-calls"};
  SendStep(last.outcome);
  Place place = last.outcome.place;
  if (last.cause.buffer != nullptr && last.cause.buffer != place.buffer) {
    place.buffer = last.cause.buffer;
    place.side = Side::kInside;
  }
  // The processor's word needs no experiment.
  const bool refused = last.outcome.unaligned && last.cause.trigger == Trigger::kUnknown;
  SendBlame(kTriggers[static_cast<int>(refused ? Trigger::kAlignment : last.cause.trigger)], place);
}

__attribute__((noinline)) static void Explain(Trials& trials, Decision& last, Report& report) {
  Trial stray;
  const bool also_reads = NeedsCloserLook(last) && LookCloser(trials, last, stray);
  if (IsWorthRerunning(last.outcome)) last.cause = FindCause(trials, last);
  Describe(trials, last, report);
  if (also_reads) {
    SendFault(stray.outcome);
    WriteLocated(stray.outcome, report);
  }
  if (last.outcome.failed()) Blame(last);
}

Verdict Check(const char* name, const Kernel& kernel, const Case& test, Report& report,
              bool reports_usage) {
  Record("begin") << name;
  platform::Flush();
  platform::BeginCase();
  Trials trials(kernel, test, reports_usage && platform::WantsRecords());
  Decision last = Decision();
  RunLayouts(trials, last, report);
  if (!last.outcome.passed()) Explain(trials, last, report);
  platform::EndCase();

  const Verdict verdict = last.outcome.verdict;
  const char* unit = platform::CountUnit();
  if (verdict == Verdict::kPassed && !platform::WantsRecords()) {
    if (unit != nullptr) Console() << "Cost: " << trials.cost() << ' ' << unit << '\n';
    if (platform::kReadSlack != 0)
      Console() << "Read slack: " << platform::kReadSlack << " bytes\n";
  }
  if (reports_usage && verdict != Verdict::kUnsupported) {
    Record("usage") << trials.scratch_asked() << ' ' << trials.scratch_touched() << ' '
                    << trials.peak_stack() << ' ' << platform::kReadSlack;
  }
  Record("end") << name << ' ' << NameOf(verdict) << ' ' << last.layout_name << ' ' << trials.cost()
                << ' ' << (unit != nullptr ? unit : "-");
  return verdict;
}

}  // namespace testgen
