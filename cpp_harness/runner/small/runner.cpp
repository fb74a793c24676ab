#include <stdint.h>
#include <string.h>

#include "gtest/gtest.h"
#include "testgen/compact.h"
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

// A place in "Suite.Name", without a buffer to join it in.
struct NameCursor {
  char operator*() const { return *next == '\0' && name != nullptr ? '.' : *next; }
  void Advance() {
    if (*next++ == '\0') *this = {name, nullptr};
  }

  const char* next;
  const char* name;  // Null once `next` is in it.
};

bool EndsPattern(char character) { return character == ':' || character == '-' || !character; }

bool Matches(const char* pattern, NameCursor at) {
  const char* after_star = nullptr;
  NameCursor star_reach = at;
  while (*at != '\0') {
    if (*pattern == '*') {
      after_star = ++pattern;
      star_reach = at;
    } else if (*pattern == '?' || *pattern == *at) {
      ++pattern;
      at.Advance();
    } else if (after_star != nullptr) {
      pattern = after_star;
      star_reach.Advance();
      at = star_reach;
    } else {
      return false;
    }
  }
  while (*pattern == '*') ++pattern;
  return EndsPattern(*pattern);
}

// A filter may list a thousand whole names, among twenty thousand tests. Their hashes spare nearly
// all the others a walk through it. An image holds only the tests that are to run.
class ListedNames {
 public:
#if !defined(__unix__) && !defined(__APPLE__)
  void Read(const char*) {}
  bool RulesOut(const Test&) const { return false; }
#else
  void Read(const char* patterns) {
    only_whole_names_ = strpbrk(patterns, "*?-") == nullptr;
    for (uint16_t hash = 0;; ++patterns) {
      if (EndsPattern(*patterns)) listed_[hash] = true;
      if (*patterns == '\0') return;
      hash = EndsPattern(*patterns) ? 0 : Mixed(hash, *patterns);
    }
  }

  bool RulesOut(const Test& test) const {
    uint16_t hash = 0;
    for (NameCursor at = {test.suite, test.name}; *at != '\0'; at.Advance())
      hash = Mixed(hash, *at);
    return only_whole_names_ && !listed_[hash];
  }

 private:
  static uint16_t Mixed(uint16_t hash, char next) {
    return static_cast<uint16_t>(hash * 131 + next);
  }

  bool only_whole_names_;
  bool listed_[1 << 16];
#endif
} listed_names;

bool IsSelected(const Test& test) {
  if (listed_names.RulesOut(test)) return false;
  bool selected = *filter == '-';
  bool negative = false;
  for (const char* pattern = filter;; ++pattern) {
    if (Matches(pattern, {test.suite, test.name})) selected = !negative;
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
    starts_suite_ = test != nullptr && !testgen::AreEqual(test->suite, suite_);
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
  while (const Test* test = selection.Next()) {
    if (testgen::IsNextTestDue()) ++counts[static_cast<int>(RunTest(*test))];
  }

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
  for (int i = 1; i < *argc; ++i) {
    if (const char* patterns = testgen::AfterPrefix(argv[i], "--gtest_filter=")) filter = patterns;
    if (testgen::AreEqual(argv[i], "--gtest_list_tests")) list_only = true;
  }
  listed_names.Read(filter);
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
