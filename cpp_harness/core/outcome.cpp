#include "testgen/outcome.h"

#include "testgen/buffers.h"
#include "testgen/compact.h"
#include "testgen/platform.h"

namespace testgen {

const char* NameOf(Verdict verdict) {
  static const char* const kNames[] = {
      "passed",        "unsupported", "no-memory",     "wrong-values",  "stray-write",
      "input-changed", "refused",     "misconfigured", "crash",         "stack-overflow",
      "hang",          "stray-read",  "bad-scratch",   "state-changed", "undefined-behavior"};
  return kNames[static_cast<int>(verdict)];
}

static int32_t current_step = kNoStep;

void BeginStep(int32_t step) { current_step = step; }

void Outcome::Set(Verdict new_verdict, const char* new_cause, const char* new_detail) {
  *this = Outcome();
  verdict = new_verdict;
  cause = new_cause;
  detail = new_detail;
  step = current_step;
}

const char* TitleOf(const char* buffer) {
  if (AreEqual(buffer, "input2")) return "second input";
  return AreEqual(buffer, kScratch) ? "scratch buffer" : buffer;
}

static void WriteStray(const Outcome& outcome, Text& text) {
  const Place& place = outcome.place;
  const bool read = outcome.verdict == Verdict::kStrayRead;
  text << (read             ? "Stray read "
           : place.at_least ? "Stray write at least "
                            : "Stray write up to ")
       << place.distance << (place.distance == 1 ? " byte " : " bytes ")
       << (place.side == Side::kAfter ? "past the end" : "before the start") << " of the "
       << TitleOf(place.buffer) << " (" << place.bytes << " bytes)";
}

bool WriteHeadline(const Outcome& outcome, Text& text) {
  const Place& place = outcome.place;
  if (outcome.cause != nullptr) {
    text << outcome.cause;
    if (outcome.detail != nullptr) text << ": " << outcome.detail;
  } else if (outcome.strayed()) {
    WriteStray(outcome, text);
  } else if (outcome.verdict == Verdict::kInputChanged) {
    text << "The kernel changed its " << TitleOf(place.buffer) << ", first at byte "
         << place.distance;
  } else if (outcome.verdict != Verdict::kBadScratch) {
    return false;
  } else if (place.bytes >= SIZE_MAX / 2) {
    text << "It asked for a negative amount of scratch";
  } else {
    text << "It asked for " << place.bytes << " bytes of scratch, far more than this case can use";
  }
  if (outcome.failed() && outcome.step != kNoStep) text << ", in step " << outcome.step;
  return true;
}

void WriteAdvice(const Outcome& outcome, Text& text) {
  if (outcome.verdict == Verdict::kStrayRead && outcome.place.side == Side::kAfter) {
    if (platform::kReadSlack != 0) text << "The slack is " << platform::kReadSlack << " bytes. ";
    text << "If it reads ahead on purpose, --read-slack BYTES allows that.\n";
  }
}

void SendStep(const Outcome& outcome) {
  if (outcome.step != kNoStep) Record("step") << outcome.step;
}

void SendFault(const Outcome& outcome) {
  SendStep(outcome);
  Record record("fault");
  record << NameOf(outcome.verdict) << ' ' << outcome.pc << ' ' << outcome.lr << ' ';
  WriteHeadline(outcome, record);
}

void SendBlame(const char* trigger, const Place& place) {
  if (trigger == nullptr && place.buffer == nullptr) return;
  static const char* const kSides[] = {"-", "before", "after"};
  Record("blame") << (trigger != nullptr ? trigger : "-") << ' '
                  << kSides[static_cast<int>(place.side)] << ' '
                  << (place.buffer != nullptr ? place.buffer : "-");
}

}  // namespace testgen
