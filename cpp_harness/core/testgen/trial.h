// Runs a case once in a given layout, and judges what the kernel did.
#ifndef TESTGEN_TRIAL_H_
#define TESTGEN_TRIAL_H_

#include "testgen/layout.h"

namespace testgen {

class Trials {
 public:
  Trials(Adapter adapter, const Case& test, bool measures_stack)
      : adapter_(adapter), test_(test), measures_stack_(measures_stack) {}

  // With a report, a failure's wrong values go into it, and its output to `testgen run`.
  // The outcome lasts until the next run.
  const Outcome& Run(const Layout& layout, Text* report = nullptr);

  // Of the last run.
  bool was_fenced() const { return was_fenced_; }
  uint32_t unaligned() const { return unaligned_; }

  const char* NameOfOperand(int index) const;

  // Of the first run.
  uint64_t cost() const { return cost_; }
  size_t peak_stack() const { return peak_stack_; }
  // The most of any run.
  size_t scratch_asked() const { return needs_.scratch_asked; }
  size_t scratch_touched() const { return needs_.scratch_touched; }

 private:
  void RunSpaced(const Layout& layout, Spacing spacing, bool copy_inputs, Text* report);
  void Judge(const void* output, Text* report, Outcome& outcome) const;
  void TakeCensus(bool is_first, Outcome& outcome);
  size_t FairScratch() const;

  Adapter adapter_;
  const Case& test_;
  bool measures_stack_;
  bool has_run_ = false;
  bool was_fenced_ = false;
  uint32_t unaligned_ = 0;
  Buffers::Census needs_ = Buffers::Census();
  size_t peak_stack_ = 0;
  uint64_t cost_ = 0;
};

}  // namespace testgen

#endif  // TESTGEN_TRIAL_H_
