#include <string.h>

#include "gtest/gtest.h"
#include "testgen/platform.h"

namespace testing {
namespace {

using internal::Outcome;
using testgen::Console;
using testgen::Test;

const char* filter = "*";
bool list_only;
TestInfo current_test;
Outcome current_outcome;

// "Suite.Name", without a buffer to join it in.
struct FullName {
  explicit FullName(const Test& test) : test(test), dot(strlen(test.suite)) {}
  char operator[](size_t i) const {
    return i < dot ? test.suite[i] : i == dot ? '.' : test.name[i - dot - 1];
  }

  const Test& test;
  size_t dot;
};

bool EndsPattern(char character) { return character == ':' || character == '-' || !character; }

bool Matches(const char* pattern, const FullName& name) {
  const char* after_star = nullptr;
  size_t star_reach = 0;
  for (size_t i = 0; name[i] != '\0';) {
    if (*pattern == '*') {
      after_star = ++pattern;
      star_reach = i;
    } else if (*pattern == '?' || *pattern == name[i]) {
      ++pattern;
      ++i;
    } else if (after_star != nullptr) {
      pattern = after_star;
      i = ++star_reach;
    } else {
      return false;
    }
  }
  while (*pattern == '*') ++pattern;
  return EndsPattern(*pattern);
}

bool IsSelected(const Test& test) {
  const FullName name(test);
  bool selected = *filter == '-';
  bool negative = false;
  for (const char* pattern = filter;; ++pattern) {
    if (Matches(pattern, name)) selected = !negative;
    while (!EndsPattern(*pattern)) ++pattern;
    if (*pattern == '\0') return selected;
    negative = negative || *pattern == '-';
  }
}

// Yields the selected tests in order, then null.
class Selection {
 public:
  const Test* Next() {
    const Test* test = all_.Next();
    while (test != nullptr && !IsSelected(*test)) test = all_.Next();
    starts_suite_ = test != nullptr && strcmp(test->suite, suite_) != 0;
    if (starts_suite_) suite_ = test->suite;
    return test;
  }
  bool starts_suite() const { return starts_suite_; }

 private:
  testgen::TestList all_;
  const char* suite_ = "";
  bool starts_suite_ = false;
};

testgen::Text& Counted(testgen::Text& text, int count, const char* noun) {
  return text << count << noun << (count == 1 ? "" : "s");
}

Outcome RunTest(const Test& test) {
  static const char* const kLabels[] = {"[       OK ] ", "[  SKIPPED ] ", "[  FAILED  ] "};
  Console() << "[ RUN      ] " << test.suite << '.' << test.name << '\n';
  testgen::platform::Flush();
  current_test.test = &test;
  current_outcome = Outcome::kPassed;
  test.body();
  Console() << kLabels[static_cast<int>(current_outcome)] << test.suite << '.' << test.name << '\n';
  return current_outcome;
}

void ListTests() {
  Selection selection;
  while (const Test* test = selection.Next()) {
    if (selection.starts_suite()) Console() << test->suite << ".\n";
    Console() << "  " << test->name << '\n';
  }
}

int RunSelected() {
  int tests = 0, suites = 0, counts[3] = {};
  for (Selection selection; selection.Next() != nullptr; ++tests)
    suites += selection.starts_suite();
  Counted(Counted(Console() << "[==========] Running ", tests, " test") << " from ", suites,
          " test suite")
      << ".\n";
  Selection selection;
  while (const Test* test = selection.Next()) ++counts[static_cast<int>(RunTest(*test))];

  Counted(Counted(Console() << "[==========] ", tests, " test") << " from ", suites, " test suite")
      << " ran.\n";
  Counted(Console() << "[  PASSED  ] ", counts[0], " test") << ".\n";
  if (counts[1] != 0) Counted(Console() << "[  SKIPPED ] ", counts[1], " test") << ".\n";
  if (counts[2] != 0) Counted(Console() << "[  FAILED  ] ", counts[2], " test") << ".\n";
  return counts[2];
}

}  // namespace

const UnitTest* UnitTest::GetInstance() {
  static const UnitTest instance = {};
  return &instance;
}

const TestInfo* UnitTest::current_test_info() const { return &current_test; }

void InitGoogleTest(int* argc, char** argv) {
  static const char kFilter[] = "--gtest_filter=";
  for (int i = 1; i < *argc; ++i) {
    if (strncmp(argv[i], kFilter, sizeof(kFilter) - 1) == 0) filter = argv[i] + sizeof(kFilter) - 1;
    if (strcmp(argv[i], "--gtest_list_tests") == 0) list_only = true;
  }
}

namespace internal {

int RunAllTests() {
  if (list_only) ListTests();
  const int failures = list_only ? 0 : RunSelected();
  testgen::platform::Flush();
  return failures != 0;
}

Report::Report(Outcome outcome, const char* file, int line) {
  if (outcome > current_outcome) current_outcome = outcome;
  *this << file << ':' << line << (outcome == Outcome::kFailed ? ": Failure\n" : ": Skipped\n");
}

Report::~Report() { Put('\n'); }
void Report::Put(char character) { Console() << character; }

Addendum::~Addendum() { Put('\n'); }
void Addendum::Put(char character) { Console() << character; }

}  // namespace internal
}  // namespace testing

int testgen::RunTests(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
