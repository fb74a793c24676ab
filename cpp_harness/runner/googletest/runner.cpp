// Hands the listed tests to the real GoogleTest.
#include "gtest/gtest.h"
#include "testgen/registry.h"

// Included, so that GoogleTest's header is compiled once.
#include "../../core/expect.cpp"

namespace testgen {
namespace {

class ListedTest : public ::testing::Test {
 public:
  explicit ListedTest(void (*body)()) : body_(body) {}
  void TestBody() override { body_(); }

 private:
  void (*body_)();
};

}  // namespace

int RunTests(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  TestList tests;
  while (const Test* test = tests.Next()) {
    ::testing::RegisterTest(test->suite, test->name, nullptr, nullptr, test->file, test->line,
                            [test]() -> ::testing::Test* { return new ListedTest(test->body); });
  }
  return RUN_ALL_TESTS();
}

}  // namespace testgen
