#include "testgen/probe.h"

#include <string.h>

#include "testgen/call.h"
#include "testgen/platform.h"
#include "testgen/text.h"

extern "C" {
uint32_t testgen_mutant;
void __sanitizer_cov_trace_pc();
}

namespace testgen {
namespace {

enum Outcomes : uint32_t { kLess = 1, kEqual = 2, kGreater = 4, kLeftIsConstant = 8 };

// Places are offsets from the first hook, so they are the same wherever the program is loaded.
struct Edge {
  int32_t place;  // 0 if the slot is free.
  int32_t from;
};

struct Comparison {
  int32_t place;
  uint32_t outcomes;
  int64_t left, right;  // The closest that were not equal, if there were any.
};

const size_t kMostSlots = 4096, kFewestSlots = 64, kMostCollisions = 16, kEntriesInRecord = 32;
const size_t kSlotBytes = sizeof(Edge) + sizeof(Comparison);

struct {
  Edge* edges;  // Null unless a case is being traced.
  Comparison* comparisons;
  size_t slots;
  bool compares;
  bool overflowed;
  int32_t previous;
  uint32_t runs;
  uint64_t switches, most_switches;
  Adapter adapter;
} probe;

int32_t PlaceOf(const void* address) {
  const uintptr_t origin = reinterpret_cast<uintptr_t>(&__sanitizer_cov_trace_pc);
  return static_cast<int32_t>(reinterpret_cast<uintptr_t>(address) - origin);
}

size_t Hash(int32_t key) { return static_cast<uint32_t>(key) * 0x9E3779B1u >> 16; }

inline __attribute__((always_inline)) void NoteEdge(int32_t from, int32_t place) {
  for (size_t slot = Hash(place ^ from / 2), end = slot + kMostCollisions; slot < end; ++slot) {
    Edge& edge = probe.edges[slot & (probe.slots - 1)];
    if (edge.place == place && edge.from == from) return;
    if (edge.place == 0) {
      edge = {place, from};
      return;
    }
  }
  probe.overflowed = true;
}

uint64_t Distance(int64_t left, int64_t right) {
  const uint64_t difference = static_cast<uint64_t>(left) - static_cast<uint64_t>(right);
  return left < right ? 0 - difference : difference;
}

void NoteComparison(int32_t place, int64_t left, int64_t right, uint32_t flags) {
  for (size_t slot = Hash(place), end = slot + kMostCollisions; slot < end; ++slot) {
    Comparison& seen = probe.comparisons[slot & (probe.slots - 1)];
    if (seen.place != place && seen.place != 0) continue;
    // Less 1, equal values are furthest apart.
    if (seen.place == 0 || Distance(left, right) - 1 < Distance(seen.left, seen.right) - 1) {
      seen = {place, seen.outcomes, left, right};
    }
    seen.outcomes |= flags | (left < right ? kLess : left == right ? kEqual : kGreater);
    return;
  }
}

// Addresses differ from one process to the next, and no case can steer them.
bool LooksLikeAddress(int64_t value) { return sizeof(void*) == 8 && value >> 46 == 1; }

void NoteReals(int32_t place, double left, double right) {
  const double kLargest = 1e18;
  if (!(left > -kLargest && left < kLargest && right > -kLargest && right < kLargest)) return;
  NoteComparison(place, static_cast<int64_t>(left), static_cast<int64_t>(right), 0);
}

// A case is run in several layouts. They may take other edges, and compare the same values.
testgen_status CallTraced(const testgen_call* call, const void* params) {
  if (call->step == 0) ++probe.runs;
  probe.compares = probe.runs == 1;
  probe.previous = 0;
  return probe.adapter(call, params);
}

Text& operator<<(Text& text, const Edge& edge) { return text << edge.from << ' ' << edge.place; }

Text& operator<<(Text& text, const Comparison& seen) {
  return text << seen.place << ' ' << seen.outcomes << ' ' << seen.left << ' ' << seen.right;
}

template <typename Entry>
void Send(const char* kind, const Entry* table) {
  for (size_t slot = 0; slot < probe.slots;) {
    Record record(kind);
    for (size_t count = 0; count < kEntriesInRecord && slot < probe.slots; ++slot) {
      if (table[slot].place == 0) continue;
      record << table[slot] << ' ';
      ++count;
    }
  }
}

}  // namespace

Kernel BeginProbe(const ProbeRequest& request, const Kernel& kernel) {
  probe = {};
  testgen_mutant = request.mutant;
  probe.most_switches = uint64_t{1000} * request.fuel;
  if (!request.traces) return kernel;
  probe.slots = kMostSlots;
  while (probe.slots > kFewestSlots && probe.slots * kSlotBytes > platform::Available() / 4) {
    probe.slots /= 2;
  }
  void* memory = platform::Allocate(probe.slots * kSlotBytes);
  probe.overflowed = memory == nullptr;
  if (memory == nullptr) return kernel;
  probe.comparisons = static_cast<Comparison*>(memset(memory, 0, probe.slots * kSlotBytes));
  probe.edges = reinterpret_cast<Edge*>(probe.comparisons + probe.slots);
  probe.adapter = kernel.adapter;
  Kernel traced = kernel;
  traced.adapter = CallTraced;
  return traced;
}

void EndProbe() {
  if (probe.edges != nullptr) {
    Send("edges", probe.edges);
    Send("compared", probe.comparisons);
    platform::Release(probe.comparisons, probe.slots * kSlotBytes);
  }
  Record("probed") << probe.switches << ' ' << static_cast<int>(probe.overflowed);
  probe = {};
}

}  // namespace testgen

using testgen::probe;

// Whether one of these mutants is switched on. Each place that can be mutated asks this first.
extern "C" int testgen_switch(uint32_t first, uint32_t count) {
  if (++probe.switches == probe.most_switches) {
    testgen::Interrupt(testgen::Verdict::kHang, "It ran far longer than the original", 0, 0);
  }
  if (probe.edges != nullptr) testgen::NoteEdge(0, static_cast<int32_t>(first));
  return testgen_mutant - first < count;
}

// The hooks of -fsanitize-coverage=trace-pc,trace-cmp. They are weak, as a kernel may bring its
// own.
#define TESTGEN_HOOK extern "C" __attribute__((weak)) void
#define TESTGEN_CALLER testgen::PlaceOf(__builtin_return_address(0))

TESTGEN_HOOK __sanitizer_cov_trace_pc() {
  if (probe.edges == nullptr) return;
  const int32_t place = TESTGEN_CALLER;
  testgen::NoteEdge(probe.previous, place);
  probe.previous = place;
}

#define TESTGEN_COMPARISON_HOOKS(bytes, bits)                                               \
  TESTGEN_HOOK __sanitizer_cov_trace_cmp##bytes(uint##bits##_t a, uint##bits##_t b) {       \
    const int##bits##_t left = static_cast<int##bits##_t>(a);                               \
    if (!probe.compares || testgen::LooksLikeAddress(left)) return;                         \
    testgen::NoteComparison(TESTGEN_CALLER, left, static_cast<int##bits##_t>(b), 0);        \
  }                                                                                         \
  TESTGEN_HOOK __sanitizer_cov_trace_const_cmp##bytes(uint##bits##_t a, uint##bits##_t b) { \
    const int##bits##_t right = static_cast<int##bits##_t>(b);                              \
    if (!probe.compares || testgen::LooksLikeAddress(right)) return;                        \
    testgen::NoteComparison(TESTGEN_CALLER, static_cast<int##bits##_t>(a), right,           \
                            testgen::kLeftIsConstant);                                      \
  }

TESTGEN_COMPARISON_HOOKS(1, 8)
TESTGEN_COMPARISON_HOOKS(2, 16)
TESTGEN_COMPARISON_HOOKS(4, 32)
TESTGEN_COMPARISON_HOOKS(8, 64)

TESTGEN_HOOK __sanitizer_cov_trace_cmpf(float left, float right) {
  if (probe.compares) testgen::NoteReals(TESTGEN_CALLER, left, right);
}

TESTGEN_HOOK __sanitizer_cov_trace_cmpd(double left, double right) {
  if (probe.compares) testgen::NoteReals(TESTGEN_CALLER, left, right);
}

// `cases` holds their count, their width in bits and then each. Each gets a place far from any
// code.
TESTGEN_HOOK __sanitizer_cov_trace_switch(uint64_t value, void* table) {
  const uint64_t* cases = static_cast<const uint64_t*>(table);
  for (uint32_t i = 0; probe.compares && i < cases[0] && i < 64; ++i) {
    const int unused_bits = 64 - static_cast<int>(cases[1]);
    testgen::NoteComparison(TESTGEN_CALLER ^ static_cast<int32_t>(i << 24),
                            static_cast<int64_t>(cases[2 + i] << unused_bits) >> unused_bits,
                            static_cast<int64_t>(value << unused_bits) >> unused_bits,
                            testgen::kLeftIsConstant);
  }
}
