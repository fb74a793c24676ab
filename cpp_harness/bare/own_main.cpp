#include "testgen/own_main.h"

#include "testgen/platform.h"
#include "testgen/registry.h"
#include "testgen/text.h"

#define TESTGEN_QUOTE_(text) #text
#define TESTGEN_QUOTE(text) TESTGEN_QUOTE_(text)

namespace {

testgen_device device;
bool wants_records;
uint32_t first_case, cases_seen, start_of_count;

// Neither chance nor another suite's progress is likely to match.
uint32_t CheckOf(uint32_t next_case) { return ~(next_case * 0x9E3779B1u) ^ TESTGEN_SUITE_STAMP; }

void Remember(uint32_t next_case) {
  volatile testgen_progress* progress = device.progress;
  if (progress == nullptr) return;
  progress->next_case = next_case;
  progress->check = CheckOf(next_case);
}

}  // namespace

// A case counts as done before it starts, so one that resets the device is not tried again.
bool testgen::IsNextTestDue() {
  if (cases_seen++ < first_case) return false;
  Remember(cases_seen);
  return true;
}

int testgen_run_all(void (*write)(const char* text, size_t length)) {
  device = {write, nullptr, nullptr};
  wants_records = false;
  first_case = cases_seen = 0;
  return testgen::RunTests(0, nullptr);
}

int testgen_run_on(const testgen_device* given) {
  using namespace testgen;
  device = *given;
  wants_records = true;
  const testgen_progress* progress = device.progress;
  const bool resumes = progress != nullptr && progress->check == CheckOf(progress->next_case);
  first_case = resumes ? progress->next_case : 0;
  // Twice, since a console often loses what comes first.
  for (int copy = 0; copy < 2; ++copy) {
    Console() << '\n';
    Record record("suite");
    record << Hex{TESTGEN_SUITE_STAMP, 8} << ' ' << first_case << ' ';
#ifdef TESTGEN_TOLERANCE
    record << TESTGEN_QUOTE(TESTGEN_TOLERANCE);
#else
    record << '-';
#endif
  }
  cases_seen = 0;
  const int status = RunTests(0, nullptr);
  Remember(0);
  return status != 0 || first_case != 0;
}

namespace testgen {
namespace platform {

void Write(const char* text, size_t length) { device.write(text, length); }
void Flush() {}
bool WantsRecords() { return wants_records; }

void StartCounting() { start_of_count = device.cycles != nullptr ? device.cycles() : 0; }
uint64_t Count() { return device.cycles != nullptr ? device.cycles() - start_of_count : 0; }
const char* CountUnit() { return device.cycles != nullptr ? "cycles" : nullptr; }

// The firmware's faults, MPU and stack are its own.
void BeginCase() {}
void EndCase() {}
void Watch(uint64_t, bool) {}
void Unwatch() {}
size_t FenceGranule() { return 0; }
void* AllocateFenced(size_t, size_t) { return nullptr; }
void MakeReadOnly(void*, size_t) {}
void ReleaseFenced() {}
size_t StackBelow(uintptr_t) { return 0; }
bool IsSanitized() { return false; }

}  // namespace platform
}  // namespace testgen
