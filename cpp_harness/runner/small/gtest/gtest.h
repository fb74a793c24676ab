// A small runner with GoogleTest's basic macros, filter and output. It uses no heap.
#ifndef TESTGEN_RUNNER_GTEST_H_
#define TESTGEN_RUNNER_GTEST_H_

#include "testgen/registry.h"
#include "testgen/text.h"

namespace testing {

struct TestInfo {
  const char* test_suite_name() const { return test->suite; }
  const char* name() const { return test->name; }

  const testgen::Test* test;
};

struct UnitTest {
  static const UnitTest* GetInstance();
  const TestInfo* current_test_info() const;
};

// Takes --gtest_filter=POSITIVE[-NEGATIVE] and --gtest_list_tests.
void InitGoogleTest(int* argc, char** argv);

namespace internal {

int RunAllTests();

enum class Outcome { kPassed, kSkipped, kFailed };

// Marks the current test, and prints what is streamed to it.
class Report final : public testgen::Text {
 public:
  Report(Outcome outcome, const char* file, int line);
  ~Report();

 private:
  void Put(char character) override;
};

// Lets a void function return a streamed report.
struct Leave {
  void operator=(const testgen::Text&) const {}
};

template <typename A, typename B, typename Holds>
bool Compare(const A& left, const B& right, Holds holds, const char* text, const char* file,
             int line) {
  if (holds(left, right)) return true;
  Report(Outcome::kFailed, file, line)
      << "Expected: " << text << ", actual: " << left << " vs " << right;
  return false;
}

// What follows a failed comparison's own report.
class Addendum final : public testgen::Text {
 public:
  ~Addendum();

 private:
  void Put(char character) override;
};

}  // namespace internal
}  // namespace testing

inline int RUN_ALL_TESTS() { return ::testing::internal::RunAllTests(); }

#define TEST TESTGEN_TEST

#define TESTGEN_REPORT_(outcome, file, line) \
  ::testing::internal::Report(::testing::internal::Outcome::outcome, file, line) << ""
#define TESTGEN_LEAVE_ return ::testing::internal::Leave() =

// The switch keeps a caller's `else` from binding to this `if`.
#define TESTGEN_UNLESS_(condition) \
  switch (0)                       \
  default:                         \
    if (condition)                 \
      ;                            \
    else

#define ADD_FAILURE_AT(file, line) TESTGEN_REPORT_(kFailed, file, line)
#define ADD_FAILURE() ADD_FAILURE_AT(__FILE__, __LINE__)
#define FAIL() TESTGEN_LEAVE_ ADD_FAILURE()
#define GTEST_SKIP() TESTGEN_LEAVE_ TESTGEN_REPORT_(kSkipped, __FILE__, __LINE__)
// It keeps the harness's own path, of any length, out of flash.
#define TESTGEN_SKIP_AT(file, line) TESTGEN_LEAVE_ TESTGEN_REPORT_(kSkipped, file, line)

#define EXPECT_TRUE(condition) \
  TESTGEN_UNLESS_(condition) ADD_FAILURE() << "Expected true: " #condition "\n"
#define ASSERT_TRUE(condition) \
  TESTGEN_UNLESS_(condition) FAIL() << "Expected true: " #condition "\n"
#define EXPECT_FALSE(condition) EXPECT_TRUE(!(condition))
#define ASSERT_FALSE(condition) ASSERT_TRUE(!(condition))

#define TESTGEN_COMPARE_(left, op, right, leave)                                     \
  TESTGEN_UNLESS_(::testing::internal::Compare(                                      \
      left, right, [](decltype(+(left)) a, decltype(+(right)) b) { return a op b; }, \
      #left " " #op " " #right, __FILE__, __LINE__))                                 \
  leave::testing::internal::Addendum() << ""

#define EXPECT_EQ(left, right) TESTGEN_COMPARE_(left, ==, right, )
#define EXPECT_NE(left, right) TESTGEN_COMPARE_(left, !=, right, )
#define EXPECT_LT(left, right) TESTGEN_COMPARE_(left, <, right, )
#define EXPECT_LE(left, right) TESTGEN_COMPARE_(left, <=, right, )
#define EXPECT_GT(left, right) TESTGEN_COMPARE_(left, >, right, )
#define EXPECT_GE(left, right) TESTGEN_COMPARE_(left, >=, right, )
#define ASSERT_EQ(left, right) TESTGEN_COMPARE_(left, ==, right, TESTGEN_LEAVE_)
#define ASSERT_NE(left, right) TESTGEN_COMPARE_(left, !=, right, TESTGEN_LEAVE_)
#define ASSERT_LT(left, right) TESTGEN_COMPARE_(left, <, right, TESTGEN_LEAVE_)
#define ASSERT_LE(left, right) TESTGEN_COMPARE_(left, <=, right, TESTGEN_LEAVE_)
#define ASSERT_GT(left, right) TESTGEN_COMPARE_(left, >, right, TESTGEN_LEAVE_)
#define ASSERT_GE(left, right) TESTGEN_COMPARE_(left, >=, right, TESTGEN_LEAVE_)

#endif  // TESTGEN_RUNNER_GTEST_H_
