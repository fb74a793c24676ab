// More runs of a case, which find a fault that hides or tell what a failure depends on.
#ifndef TESTGEN_EXPERIMENTS_H_
#define TESTGEN_EXPERIMENTS_H_

#include "testgen/trial.h"

namespace testgen {

const Layout kFirstLayout = {kFirstFill, Position::kPacked, 0};

struct Trial {
  Layout layout;
  Outcome outcome;
};

// Runs with each buffer ending at a fence, which unaligns buffers. Of those outside
// `may_be_unaligned`, it holds only a read past the end against the kernel.
void RunAgainstFences(Trials& trials, uint32_t may_be_unaligned, Report* report, Trial& result);

// Runs a failing case with its buffers far apart, to tell where it strays. False if it does not.
bool FindStrayAccess(Trials& trials, uint8_t fill, Trial& result);

enum class Trigger { kUnknown, kAlignment, kFill, kEarlierCalls };

struct Cause {
  Trigger trigger;
  const char* buffer;  // The one whose alignment matters, or null.
};

Cause FindCause(Trials& trials, const Trial& failure);

}  // namespace testgen

#endif  // TESTGEN_EXPERIMENTS_H_
