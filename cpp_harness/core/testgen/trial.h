// Runs a case, or every step of its series, once in a given layout, and judges what the kernel did.
#ifndef TESTGEN_TRIAL_H_
#define TESTGEN_TRIAL_H_

#include "testgen/compare.h"
#include "testgen/layout.h"

namespace testgen {

class Trials {
 public:
  Trials(const Kernel& kernel, const Case& test, bool measures_stack);
  Trials(const Trials&) = delete;
  ~Trials();

  // With a report, a failure's wrong values go into it, and the tensor that has them to `testgen
  // run`. The outcome lasts until the next run.
  const Outcome& Run(const Layout& layout, Text* report = nullptr);

  // Of the last run.
  bool was_fenced() const { return was_fenced_; }
  uint32_t unaligned() const { return unaligned_; }

  const Tensors& tensors() const { return tensors_; }
  // At least what the last run lacked RAM for.
  size_t BytesNeeded() const;

  // Of the first run: the sum over its steps, and the most of any.
  uint64_t cost() const { return cost_; }
  size_t peak_stack() const { return peak_stack_; }
  // The most of any run.
  size_t scratch_asked() const { return needs_.scratch_asked; }
  size_t scratch_touched() const { return needs_.scratch_touched; }

 private:
  enum class StateMove { kReset, kRestore, kKeep };

  void RunStep(const Layout& layout, Spacing spacing, bool copy_inputs, int32_t step, Text* report);
  void MoveStates(StateMove move) const;
  Expected ExpectedAt(int index, int32_t step) const;
  void Judge(int32_t step, Text* report, Outcome& outcome) const;
  void TakeCensus(bool is_first, Outcome& outcome);
  size_t FairScratch() const;
  size_t RoomBytes() const;

  const Kernel& kernel_;
  const Case& test_;
  const Tensors tensors_;
  uint8_t* const room_;  // For the arguments, and then the states between two steps. Or null.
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
