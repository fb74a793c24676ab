#include "testgen/check.h"

#include <setjmp.h>

#include "testgen/buffers.h"
#include "testgen/compare.h"
#include "testgen/platform.h"

namespace testgen {

static const char* const kVerdictNames[] = {
    "passed",  "unsupported",   "no-memory", "wrong-values",   "stray-write", "input-changed",
    "refused", "misconfigured", "crash",     "stack-overflow", "hang"};

struct Layout {
  const char* name;
  uint8_t fill;
  bool shifted;
  const char* note;
};

// One fill is positive and one negative, so a stray minimum or maximum shows in one of them.
static const Layout kLayouts[] = {
    {"first", 0xA5, false, ""},
    {"refilled", 0x5A, false, "It passed with other bytes in the output, scratch and guards.\n"},
    {"shifted", 0xA5, true, "It passed with every buffer on a 16-byte boundary.\n"},
};

// Static, so that it outlives a kernel that wrecks the stack.
static struct {
  jmp_buf escape;
  bool in_kernel;
  Verdict escaped_with;
  Buffers buffers;
  Message* report;
  const char* reason;
  bool counted;
  uint64_t cost;
  uint64_t idle_cost;  // Of counting itself.
  volatile testgen_status status;
  const volatile uint32_t* stack_canary;  // Between the kernel's frames and the harness's.
} run;

const uint32_t kCanary = 0xC0DEFACE;

static bool StackIsIntact() { return run.stack_canary == nullptr || *run.stack_canary == kCanary; }

[[noreturn]] static void Escape(Verdict verdict) {
  run.escaped_with = verdict;
  longjmp(run.escape, 1);
}

static Verdict Explained(Verdict verdict, const char* what) {
  *run.report << what << (run.reason != nullptr ? ": " : "")
              << (run.reason != nullptr ? run.reason : "") << ".\n";
  return verdict;
}

static Verdict FromStatus(testgen_status status) {
  switch (status) {
    case TESTGEN_OK:
      return Verdict::kPassed;
    case TESTGEN_UNSUPPORTED:
      return Explained(Verdict::kUnsupported, "The adapter does not support this case");
    case TESTGEN_MISCONFIGURED:
      return Explained(Verdict::kMisconfigured, "The build is misconfigured");
    default:
      return Explained(Verdict::kRefused, "The kernel refused a legal case");
  }
}

// Eight values live across the call, so the compiler puts them in the registers that it must keep.
__attribute__((noinline)) static bool CallKeepsRegisters(Adapter adapter, const testgen_call* call,
                                                         const void* params) {
  uintptr_t a = 0x51, b = 0x62, c = 0x73, d = 0x84, e = 0x95, f = 0xA6, g = 0xB7, h = 0xC8;
  __asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
  __asm volatile("" : "+r"(e), "+r"(f), "+r"(g), "+r"(h));
  testgen_cost_begin();
  run.status = adapter(call, params);
  testgen_cost_end();
  return a == 0x51 && b == 0x62 && c == 0x73 && d == 0x84 && e == 0x95 && f == 0xA6 && g == 0xB7 &&
         h == 0xC8;
}

static Verdict CallWatched(Adapter adapter, const Case& test, const testgen_call& call) {
  const volatile uint32_t canary = kCanary;
  run.stack_canary = &canary;
  run.reason = nullptr;
  run.in_kernel = true;
  platform::Watch(test.operations);
  if (setjmp(run.escape) == 0) {
    run.idle_cost = 0;
    testgen_cost_begin();
    testgen_cost_end();
    run.idle_cost = run.cost;
    if (!CallKeepsRegisters(adapter, &call, test.params) || !StackIsIntact()) {
      Interrupt(Verdict::kCrash, "It changed a callee-saved register, or its copy on the stack", 0,
                0);
      __builtin_trap();
    }
    run.escaped_with = FromStatus(run.status);
  }
  platform::Unwatch();
  run.in_kernel = false;
  run.stack_canary = nullptr;
  return run.escaped_with;
}

// One element, which is as far off as C allows.
static size_t Shift(const testgen_tensor& tensor, const Layout& layout) {
  return layout.shifted ? (testgen_bytes(&tensor) - 1) / testgen_elements(&tensor) + 1 : 0;
}

static bool MoveToBuffer(const char* name, testgen_tensor& tensor, const Layout& layout) {
  if (tensor.data == nullptr) return true;
  tensor.data = run.buffers.Add(name, testgen_bytes(&tensor), Shift(tensor, layout), tensor.data);
  return tensor.data != nullptr;
}

static void SendOutput(const void* output, size_t bytes) {
  const size_t kBytesInRecord = 64;
  for (size_t start = 0; start < bytes && platform::WantsRecords(); start += kBytesInRecord) {
    Record record("output");
    record << start << ' ';
    for (size_t i = start; i < bytes && i < start + kBytesInRecord; ++i) {
      record << Hex{static_cast<const uint8_t*>(output)[i], 2};
    }
  }
}

static Verdict Judge(const Case& test, const void* output) {
  const bool strayed = run.buffers.FindStrayWrite(*run.report);
  const bool changed = run.buffers.FindChangedInput(*run.report);
  const bool wrong = FindMismatch(test, output, *run.report);
  if (!strayed && !changed && !wrong) return Verdict::kPassed;
  SendOutput(output, testgen_bytes(&test.call.output));
  if (strayed) return Verdict::kStrayWrite;
  return changed ? Verdict::kInputChanged : Verdict::kWrongValues;
}

static Verdict RunOnce(Adapter adapter, const Case& test, const Layout& layout, bool copy_inputs) {
  run.buffers.Begin(layout.fill);
  testgen_call call = test.call;
  call.output.data = nullptr;
  call.result = run.buffers.Add("output", testgen_bytes(&call.output), Shift(call.output, layout));
  bool fits = call.result != nullptr;
  if (fits && copy_inputs) {
    fits = MoveToBuffer("input", call.input, layout) &&
           MoveToBuffer("second input", call.input2, layout) &&
           MoveToBuffer("filter", call.filter, layout) && MoveToBuffer("bias", call.bias, layout);
  }
  Verdict verdict = fits ? CallWatched(adapter, test, call) : Verdict::kNoMemory;
  if (verdict == Verdict::kPassed) verdict = Judge(test, call.result);
  run.buffers.ReleaseAll();
  return verdict;
}

static Verdict RunInLayout(Adapter adapter, const Case& test, const Layout& layout) {
  Verdict verdict = RunOnce(adapter, test, layout, true);
  // Inputs left in flash have no guards, but the values can still be checked.
  if (verdict == Verdict::kNoMemory) verdict = RunOnce(adapter, test, layout, false);
  if (verdict == Verdict::kNoMemory) {
    *run.report << "It needs at least " << run.buffers.bytes_asked() << " bytes of RAM (output "
                << testgen_bytes(&test.call.output) << "), and " << platform::Available()
                << " are free.\n";
  }
  return verdict;
}

Verdict Check(const char* name, Adapter adapter, const Case& test, Message& report) {
  Record("begin") << name;
  platform::Flush();
  run.report = &report;
  Verdict verdict = Verdict::kPassed;
  const char* last_layout = "";
  uint64_t cost = 0;
  for (const Layout& layout : kLayouts) {
    const Verdict outcome = RunInLayout(adapter, test, layout);
    if (layout.shifted && (outcome == Verdict::kUnsupported || outcome == Verdict::kNoMemory)) {
      report.Clear();  // The interface asks for aligned buffers, or the shift does not fit.
      break;
    }
    if (&layout == kLayouts) cost = run.cost;
    last_layout = layout.name;
    verdict = outcome;
    if (verdict != Verdict::kPassed) {
      report << layout.note;
      Record("note") << report.c_str();
      break;
    }
  }
  const char* unit = platform::CountUnit();
  if (verdict == Verdict::kPassed && unit != nullptr && !platform::WantsRecords()) {
    Console() << "Cost: " << cost << ' ' << unit << '\n';
  }
  Record("end") << name << ' ' << kVerdictNames[static_cast<int>(verdict)] << ' ' << last_layout
                << ' ' << cost << ' ' << (unit != nullptr ? unit : "-");
  return verdict;
}

void Interrupt(Verdict verdict, const char* cause, uint32_t pc, uint32_t lr) {
  if (!StackIsIntact()) {
    // The harness's own frames are lost, so there is nowhere to escape to.
    run.in_kernel = false;
    verdict = Verdict::kStrayWrite;
    cause = "It overwrote the stack, as by overrunning a local array";
    pc = lr = 0;
  }
  Record("fault") << kVerdictNames[static_cast<int>(verdict)] << ' ' << pc << ' ' << lr << ' '
                  << cause;
  platform::Flush();
  if (!run.in_kernel) {
    if (!platform::WantsRecords()) Console() << cause << " at pc 0x" << Hex{pc, 8} << ".\n";
    return;
  }
  run.in_kernel = false;
  *run.report << cause;
  if (pc != 0) *run.report << " at pc 0x" << Hex{pc, 8};
  *run.report << ".\n";
  Escape(verdict);
}

}  // namespace testgen

TESTGEN_API void* testgen_scratch(size_t bytes) {
  using namespace testgen;
  if (run.buffers.full()) {
    Escape(FromStatus(testgen_because(TESTGEN_MISCONFIGURED,
                                      "too many scratch buffers; ask for one and divide it")));
  }
  void* scratch = run.buffers.Add("scratch buffer", bytes);
  if (scratch == nullptr) Escape(Verdict::kNoMemory);
  return scratch;
}

TESTGEN_API size_t testgen_scratch_limit(void) {
  const size_t overhead = 2 * testgen::Buffers::kGuardBytes + 16;
  const size_t available = testgen::platform::Available();
  return available > overhead ? available - overhead : 0;
}

TESTGEN_API testgen_status testgen_because(testgen_status status, const char* reason) {
  testgen::run.reason = reason;
  return status;
}

// Never inlined, so that counting costs the same here as in an adapter.
TESTGEN_API __attribute__((noinline)) void testgen_cost_begin(void) {
  testgen::run.counted = false;
  testgen::platform::StartCounting();
}

TESTGEN_API __attribute__((noinline)) void testgen_cost_end(void) {
  const uint64_t count = testgen::platform::Count();
  using testgen::run;
  if (!run.counted) run.cost = count > run.idle_cost ? count - run.idle_cost : 0;
  run.counted = true;
}
