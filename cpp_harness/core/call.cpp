#include "testgen/call.h"

#include <setjmp.h>

#include "testgen/cpu_state.h"

namespace testgen {

// Static, so that it outlives a kernel that wrecks the stack.
static struct {
  jmp_buf escape;
  bool in_kernel;
  Buffers buffers;
  const Watching* watching;
  bool counted;
  uint64_t cost;
  uint64_t idle_cost;  // Of counting itself.
  volatile testgen_status status;
  const volatile uint32_t* stack_canary;  // Between the kernel's frames and the harness's.
  uintptr_t stack_at_call;
  size_t peak_stack;
  Outcome outcome;
} run;

static const char* adapters_reason;
static void* (*lender)(size_t bytes);

const uint32_t kCanary = 0xC0DEFACE;

Buffers& TheBuffers() { return run.buffers; }
Outcome& TheOutcome() { return run.outcome; }
uint64_t LastCost() { return run.cost; }
size_t LastPeakStack() { return run.peak_stack; }

bool IsFirstRun() { return run.watching->is_first; }

void SetCost(uint64_t cost) {
  run.cost = cost;
  run.counted = true;
}

void ServeMemoryFrom(void* (*lend)(size_t bytes)) {
  lender = lend;
  run.buffers.Reopen();
  run.buffers.Close();
}

static bool StackIsIntact() { return run.stack_canary == nullptr || *run.stack_canary == kCanary; }

static void SetStatus(testgen_status status) {
  switch (status) {
    case TESTGEN_OK:
      return run.outcome.Set(Verdict::kPassed);
    case TESTGEN_UNSUPPORTED:
      return run.outcome.Set(Verdict::kUnsupported, "The adapter does not support this case",
                             adapters_reason);
    case TESTGEN_MISCONFIGURED:
      return run.outcome.Set(Verdict::kMisconfigured, "The build is misconfigured",
                             adapters_reason);
    default:
      return run.outcome.Set(Verdict::kRefused, "The kernel refused a legal case", adapters_reason);
  }
}

static void SetChanged(const char* what) {
  if (run.outcome.failed()) return;
  run.outcome.Set(Verdict::kStateChanged, "It did not restore what a call must keep", what);
}

TESTGEN_INLINE static uintptr_t StackPointer() {
  uintptr_t pointer;
#if defined(__arm__) || defined(__aarch64__)
  __asm volatile("mov %0, sp" : "=r"(pointer));
#elif defined(__riscv)
  __asm volatile("mv %0, sp" : "=r"(pointer));
#elif defined(__x86_64__)
  __asm volatile("mov %%rsp, %0" : "=r"(pointer));
#else
  pointer = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
#endif
  return pointer;
}

#if defined(__x86_64__) || defined(__aarch64__)

// A frame pointer cannot be named, so the value that has no register is there to take it.
#ifdef __x86_64__
#define TESTGEN_EACH_REGISTER(X) X(rbx, 1) X(r12, 2) X(r13, 3) X(r14, 4) X(r15, 5)
#else
#define TESTGEN_EACH_REGISTER(X) \
  X(x19, 1)                      \
  X(x20, 2) X(x21, 3) X(x22, 4) X(x23, 5) X(x24, 6) X(x25, 7) X(x26, 8) X(x27, 9) X(x28, 10)
#endif
#define TESTGEN_DECLARE(name, n) register uintptr_t name __asm(#name) = kMark + n;
#define TESTGEN_PIN(name, n) , "+r"(name)
#define TESTGEN_IS_KEPT(name, n) &&name == kMark + n

__attribute__((noinline)) static bool CallKeepsRegisters(Adapter adapter, const testgen_call* call,
                                                         const void* params) {
  const uintptr_t kMark = 0x7A5100017A520000;
  run.stack_at_call = StackPointer();
  testgen_cost_begin();
  uintptr_t other = kMark;
  TESTGEN_EACH_REGISTER(TESTGEN_DECLARE)
  __asm volatile("" : "+r"(other)TESTGEN_EACH_REGISTER(TESTGEN_PIN));
  run.status = adapter(call, params);
  __asm volatile("" : "+r"(other)TESTGEN_EACH_REGISTER(TESTGEN_PIN));
  const bool kept = other == kMark TESTGEN_EACH_REGISTER(TESTGEN_IS_KEPT);
  testgen_cost_end();
  return kept;
}

#elif defined(TESTGEN_HAS_CHECKED_CALL)

static bool CallKeepsRegisters(Adapter adapter, const testgen_call* call, const void* params) {
  run.stack_at_call = StackPointer() - kCheckedCallFrame;
  uintptr_t changes;
  run.status = testgen_checked_call(call, params, adapter, &changes);
  return changes == 0;
}

#else

// Eight values live across the call, so the compiler puts them in the registers that it must keep.
// What lies between the two marks is part of every cost in users' stored baselines.
__attribute__((noinline)) static bool CallKeepsRegisters(Adapter adapter, const testgen_call* call,
                                                         const void* params) {
  run.stack_at_call = StackPointer();
  uintptr_t a = 0x51, b = 0x62, c = 0x73, d = 0x84, e = 0x95, f = 0xA6, g = 0xB7, h = 0xC8;
  __asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
  __asm volatile("" : "+r"(e), "+r"(f), "+r"(g), "+r"(h));
  testgen_cost_begin();
  run.status = adapter(call, params);
  testgen_cost_end();
  return a == 0x51 && b == 0x62 && c == 0x73 && d == 0x84 && e == 0x95 && f == 0xA6 && g == 0xB7 &&
         h == 0xC8;
}

#endif

const uintptr_t kStackPaint = UINTPTR_MAX / 0xFF * 0xC7;

// An emulator is slow at branches, so both loops take many words a turn.
const size_t kWordsATurn = platform::kIsTiny ? 1 : 16;

// Returns the lowest word that it painted.
__attribute__((noinline)) static uintptr_t PaintStack(size_t bytes) {
  const size_t count = bytes / sizeof(uintptr_t) / kWordsATurn * kWordsATurn;
  volatile uintptr_t* words = static_cast<uintptr_t*>(__builtin_alloca(count * sizeof(uintptr_t)));
  for (volatile uintptr_t *word = words, *end = words + count; word != end; word += kWordsATurn) {
#pragma GCC unroll 16
    for (size_t i = 0; i < kWordsATurn; ++i) word[i] = kStackPaint;
  }
  uintptr_t lowest;  // By way of assembly, or the compiler takes it for a dangling pointer.
  __asm volatile("" : "=r"(lowest) : "0"(words));
  return lowest;
}

TESTGEN_INLINE static size_t StackUsed(uintptr_t lowest) {
  const volatile uintptr_t* word = reinterpret_cast<const uintptr_t*>(lowest);
  for (;; word += kWordsATurn) {
    uintptr_t changes = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < kWordsATurn; ++i) changes |= word[i] ^ kStackPaint;
    if (changes != 0) break;
  }
  while (*word == kStackPaint) ++word;
  const uintptr_t deepest = reinterpret_cast<uintptr_t>(word);
  return deepest < run.stack_at_call ? run.stack_at_call - deepest : sizeof(uintptr_t);
}

static bool CallCatching(Adapter adapter, const Arguments& arguments) {
#ifdef __cpp_exceptions
  try {
    return CallKeepsRegisters(adapter, &arguments.call(), arguments.params());
  } catch (...) {
    run.outcome.Set(Verdict::kCrash, "It threw a C++ exception");
    return true;
  }
#else
  return CallKeepsRegisters(adapter, &arguments.call(), arguments.params());
#endif
}

// Apart from CallWatched(), so that none of its variables lives across the longjmp().
__attribute__((noinline)) static void CallEscapably(Adapter adapter, const Arguments& arguments,
                                                    const CpuModes& modes) {
  const volatile uint32_t canary = kCanary;
  run.stack_canary = &canary;
  // From here, as a platform recovers from a fault on the stack below this call.
  platform::Watch(run.watching->operations, !run.watching->is_first);
  if (!run.watching->is_first || platform::CountUnit() == nullptr) run.buffers.Close();
  if (setjmp(run.escape) != 0) {
    run.stack_canary = nullptr;
    return;
  }
  MarkOtherRegisters();
  run.idle_cost = 0;
  testgen_cost_begin();
  testgen_cost_end();
  run.idle_cost = run.cost;
  const bool kept = CallCatching(adapter, arguments);
  const char* changed = modes.Restore();
  if (!OtherRegistersAreMarked()) changed = kOtherRegisters;
  if (!StackIsIntact()) {
    Interrupt(Verdict::kCrash, "", 0, 0);
    __builtin_trap();
  }
  run.stack_canary = nullptr;
  if (!kept) changed = "a callee-saved register, or its copy on the stack";
  if (run.outcome.passed()) SetStatus(run.status);
  if (changed != nullptr) SetChanged(changed);
}

void CallWatched(Adapter adapter, const Arguments& arguments, const Watching& watching) {
  const CpuModes modes;
  run.outcome.Set(Verdict::kPassed);
  run.watching = &watching;
  adapters_reason = nullptr;
  lender = nullptr;
  run.in_kernel = true;
  const size_t stack_bytes = watching.measures_stack ? platform::StackBelow(StackPointer()) : 0;
  const uintptr_t painted = stack_bytes != 0 ? PaintStack(stack_bytes) : 0;

  CallEscapably(adapter, arguments, modes);

  modes.Restore();
  run.peak_stack = painted != 0 ? StackUsed(painted) : 0;
  platform::Unwatch();
  run.buffers.Reopen();
  run.in_kernel = false;
  run.watching = nullptr;
}

static void InterruptAt(uint32_t pc, uint32_t lr) {
  run.outcome.pc = pc;
  run.outcome.lr = lr;
  if (!StackIsIntact()) {
    // The harness's own frames are lost, so there is nowhere to escape to.
    run.in_kernel = false;
    run.outcome.Set(Verdict::kStrayWrite,
                    "It overwrote the stack, as by overrunning a local array");
  }
  if (run.in_kernel) {
    run.in_kernel = false;
    longjmp(run.escape, 1);
  }
  SendFault(run.outcome);
  if (!platform::WantsRecords()) {
    Console console;
    WriteHeadline(run.outcome, console);
    console << " at pc 0x" << Hex{run.outcome.pc, 8} << ".\n";
  }
  platform::Flush();
}

void Interrupt(Verdict verdict, const char* cause, uint32_t pc, uint32_t lr) {
  run.outcome.Set(verdict, cause);
  InterruptAt(pc, lr);
}

static Place PlaceOf(uintptr_t address, bool is_write) {
  run.buffers.Reopen();
  return run.in_kernel ? run.buffers.Locate(address, is_write) : Place();
}

static bool SetStray(uintptr_t address, bool is_write) {
  const Place place = PlaceOf(address, is_write);
  const bool inside = place.side == Side::kInside;
  if (place.buffer == nullptr || (inside && !is_write)) return false;
  run.outcome.Set(inside     ? Verdict::kInputChanged
                  : is_write ? Verdict::kStrayWrite
                             : Verdict::kStrayRead);
  run.outcome.place = place;
  return true;
}

void InterruptStray(const Access& access) {
  if (SetStray(access.address, access.is_write)) InterruptAt(access.pc, access.lr);
}

// The access may start a little outside its buffer.
static Place BufferAt(uintptr_t address) {
  Place place = PlaceOf(address, false);
  if (place.side != Side::kInside && place.distance > Buffers::kGuardBytes) return Place();
  place.side = Side::kInside;
  return place;
}

void InterruptUnaligned(const Access& access, const char* cause) {
  run.outcome.Set(Verdict::kCrash, cause);
  run.outcome.unaligned = true;
  run.outcome.place = BufferAt(access.address);
  InterruptAt(access.pc, access.lr);
}

void AnnounceStray(const Access& access, size_t bytes) {
  uintptr_t address = access.address;
  const Place start = PlaceOf(address, access.is_write);
  if (start.side == Side::kInside && bytes != 0) address += bytes - 1;
  if (!SetStray(address, access.is_write)) return;
  run.outcome.pc = access.pc;
  SendFault(run.outcome);
  Message advice;
  WriteAdvice(run.outcome, advice);
  Record("note") << advice.c_str();
  SendBlame(nullptr, run.outcome.place);
  platform::Flush();
}

void AnnounceUndefined(const char* what, const void* unaligned_address) {
  Outcome outcome;
  outcome.Set(Verdict::kUndefinedBehavior, "Undefined behavior", what);
  SendFault(outcome);
  const Place place = BufferAt(reinterpret_cast<uintptr_t>(unaligned_address));
  if (place.buffer != nullptr) SendBlame("alignment", place);
  platform::Flush();
}

[[noreturn]] static void RefuseMemory(Verdict verdict, const char* name, size_t bytes) {
  run.outcome.Set(verdict);
  run.outcome.place = {name, bytes, 0, Side::kInside, false};
  longjmp(run.escape, 1);
}

[[noreturn]] __attribute__((noinline)) static void RefuseScratch() {
  RefuseMemory(Verdict::kNoMemory, kScratch, run.buffers.BytesRefused());
}

__attribute__((noinline)) static void* PlaceMemory(const char* name, size_t bytes) {
  if (lender != nullptr) {
    void* lent = lender(bytes);
    if (lent == nullptr) RefuseMemory(Verdict::kNoMemory, name, bytes);
    return lent;
  }
  const bool was_closed = run.buffers.Reopen();
  if (name == kScratch && bytes > run.watching->most_scratch) {
    RefuseMemory(Verdict::kBadScratch, name, bytes);
  }
  if (run.buffers.full()) {
    adapters_reason = "too many scratch buffers; ask for one and divide it";
    SetStatus(TESTGEN_MISCONFIGURED);
    longjmp(run.escape, 1);
  }
  void* memory = run.watching->placer->PlaceScratch(name, bytes);
  if (memory == nullptr) RefuseMemory(Verdict::kNoMemory, name, bytes);
  if (was_closed) run.buffers.Close();
  return memory;
}

}  // namespace testgen

// A cost includes this function unless the adapter marks its own span, so in the run that is
// counted it takes the short way that users' stored baselines hold. In other runs the list is
// closed.
TESTGEN_API void* testgen_scratch(size_t bytes) {
  using namespace testgen;
  if (run.buffers.full()) return PlaceMemory(kScratch, bytes);
  void* scratch = run.buffers.Add(kScratch, bytes);
  if (scratch == nullptr) RefuseScratch();
  return scratch;
}

TESTGEN_API void* testgen_memory(const char* name, size_t bytes) {
  return testgen::PlaceMemory(name, bytes);
}

TESTGEN_API size_t testgen_scratch_limit(void) {
  const size_t overhead = 2 * testgen::Buffers::kGuardBytes + 16;
  const size_t available = testgen::platform::Available();
  return available > overhead ? available - overhead : 0;
}

TESTGEN_API testgen_status testgen_because(testgen_status status, const char* reason) {
  testgen::adapters_reason = reason;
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
