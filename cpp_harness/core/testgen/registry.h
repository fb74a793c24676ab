// TEST() as a plain entry in a list, which either runner can take its tests from.
#ifndef TESTGEN_REGISTRY_H_
#define TESTGEN_REGISTRY_H_

namespace testgen {

struct Test {
  const char* suite;
  const char* name;
  void (*body)();
  const char* file;
  int line;
};

// Adds a test to the list. It must outlive the run.
struct Registration {
  explicit Registration(const Test* test);

  const Test* test;
  Registration* next;
};

// Makes these tests, which end with a null, the list.
void UseTable(const Test* const* tests);

// Yields the tests in order, then null.
class TestList {
 public:
  TestList();
  const Test* Next();

 private:
  const Test* const* entry_;
  const Registration* registered_;
};

// The small runner asks before each test, since a user's own firmware may be resuming a run.
#ifdef TESTGEN_SUITE_STAMP
bool IsNextTestDue();
#else
inline bool IsNextTestDue() { return true; }
#endif

// Defined by the runner that is linked. Takes GoogleTest's flags, and returns the exit status.
int RunTests(int argc, char** argv);

}  // namespace testgen

// With a table, nothing else refers to a test, so the linker drops those that an image leaves out.
#ifdef TESTGEN_TEST_TABLE
#define TESTGEN_REGISTER_(test)
#else
#define TESTGEN_REGISTER_(test) static ::testgen::Registration test##_registered(&test);
#endif

#define TESTGEN_TEST_(test, suite, name)                                              \
  static void test##_body();                                                          \
  static const char test##_name[] = name;                                             \
  extern "C" const ::testgen::Test test;                                              \
  const ::testgen::Test test = {suite, test##_name, test##_body, __FILE__, __LINE__}; \
  TESTGEN_REGISTER_(test)                                                             \
  static void test##_body()

// Where several suites are built as one, each has a prefix that keeps its tests' names apart.
#ifndef TESTGEN_NAME_PREFIX
#define TESTGEN_TEST(suite, name) TESTGEN_TEST_(testgen_test_##suite##_##name, #suite, #name)
#else
#define TESTGEN_PREFIXED_(prefix, suite, name) \
  TESTGEN_TEST_(testgen_test_##suite##_##prefix##_##name, #suite, #prefix "_" #name)
#define TESTGEN_EXPANDED_(prefix, suite, name) TESTGEN_PREFIXED_(prefix, suite, name)
#define TESTGEN_TEST(suite, name) TESTGEN_EXPANDED_(TESTGEN_NAME_PREFIX, suite, name)
#endif

#endif  // TESTGEN_REGISTRY_H_
