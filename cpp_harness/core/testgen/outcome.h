// What became of one run of a kernel.
#ifndef TESTGEN_OUTCOME_H_
#define TESTGEN_OUTCOME_H_

#include "testgen/text.h"

namespace testgen {

// In the order of their names in outcome.cpp. All after kNoMemory are failures.
enum class Verdict {
  kPassed,
  kUnsupported,
  kNoMemory,
  kWrongValues,
  kStrayWrite,
  kInputChanged,
  kRefused,
  kMisconfigured,
  kCrash,
  kStackOverflow,
  kHang,
  kStrayRead,
  kBadScratch,
  kStateChanged,
  kUndefinedBehavior,
};

const char* NameOf(Verdict verdict);

enum class Side { kInside, kBefore, kAfter };

// A byte in or near a buffer.
struct Place {
  const char* buffer;  // Null if there is no such place.
  size_t bytes;        // The buffer's size.
  size_t distance;     // Inside, the offset. Outside, 1 is the byte next to the buffer.
  Side side;
  bool at_least;  // The damage reaches the end of the guard, and may go on.
};

const int32_t kNoStep = -1;

// Which call of a series is being made, or else kNoStep. Outcomes are of that step from now on.
void BeginStep(int32_t step);

struct Outcome {
  Verdict verdict;
  bool unaligned;      // The processor refused an unaligned access.
  const char* cause;   // In words, where the verdict and the place do not say it all.
  const char* detail;  // The adapter's reason, or what the kernel changed.
  Place place;
  uint32_t pc, lr;  // Zero if unknown.
  int32_t step;

  void Set(Verdict verdict, const char* cause = nullptr, const char* detail = nullptr);

  bool passed() const { return verdict == Verdict::kPassed; }
  bool failed() const { return verdict > Verdict::kNoMemory; }
  bool strayed() const { return verdict == Verdict::kStrayRead || verdict == Verdict::kStrayWrite; }
  bool left_its_buffers() const { return strayed() || verdict == Verdict::kInputChanged; }
  bool located() const { return pc != 0 || lr != 0; }
};

// A buffer's name as it stands in a sentence.
const char* TitleOf(const char* buffer);

// One sentence, without its full stop. False if the verdict has none, as wrong values have not.
bool WriteHeadline(const Outcome& outcome, Text& text);

// What the user can do about it, if anything.
void WriteAdvice(const Outcome& outcome, Text& text);

// The headline with its addresses, for `testgen run` to find the source line.
void SendFault(const Outcome& outcome);

void SendStep(const Outcome& outcome);

// What the failure depends on, and the buffer that it concerns. Either may be null.
void SendBlame(const char* trigger, const Place& place);

}  // namespace testgen

#endif  // TESTGEN_OUTCOME_H_
