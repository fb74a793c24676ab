// Tells GoogleTest, or the small runner, how a case turned out.
#include "gtest/gtest.h"
#include "testgen/check.h"

#ifndef TESTGEN_SKIP_AT
#define TESTGEN_SKIP_AT(file, line) GTEST_SKIP()
#endif

namespace testgen {

void Expect(const Kernel& kernel, const Case& test, const char* file, int line) {
  static ReportRoom room;  // Off the stack, which is the kernel's to use.
  Report report(room);
  const char* name = ::testing::UnitTest::GetInstance()->current_test_info()->name();
  const Verdict verdict = Check(name, kernel, test, report);
  if (verdict == Verdict::kUnsupported || verdict == Verdict::kNoMemory) {
    TESTGEN_SKIP_AT(file, line) << report.c_str();
  }
  if (verdict != Verdict::kPassed) ADD_FAILURE_AT(file, line) << report.c_str();
}

}  // namespace testgen
