#include "testgen/registry.h"

namespace testgen {

static Registration* first_registered;
static Registration* last_registered;
static const Test* const* table;

Registration::Registration(const Test* test) : test(test), next(nullptr) {
  (last_registered != nullptr ? last_registered->next : first_registered) = this;
  last_registered = this;
}

void UseTable(const Test* const* tests) { table = tests; }

TestList::TestList() : entry_(table), registered_(first_registered) {}

const Test* TestList::Next() {
  if (entry_ != nullptr) return *entry_ != nullptr ? *entry_++ : nullptr;
  if (registered_ == nullptr) return nullptr;
  const Test* test = registered_->test;
  registered_ = registered_->next;
  return test;
}

}  // namespace testgen
