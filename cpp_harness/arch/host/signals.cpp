// Catches a kernel at a fence. Other crashes end the program, unless the run must survive them.
#include <string.h>
#if defined(__unix__) || defined(__APPLE__)
#include <signal.h>
#endif

#include "memory.h"
#include "testgen/call.h"

#ifdef __ELF__
extern "C" __attribute__((weak)) void __sanitizer_set_death_callback(void (*)());
#endif

namespace testgen {
namespace platform {

bool IsSanitized() {
#if defined(TESTGEN_HAS_SANITIZER)
  return true;
#elif defined(__ELF__)
  return __sanitizer_set_death_callback != nullptr;
#else
  return false;
#endif
}

#if defined(__unix__) || defined(__APPLE__)

static struct {
  int number;
  const char* cause;
  struct sigaction before;
} signals[] = {{SIGSEGV, "A segmentation fault", {}},
               {SIGBUS, "A bus error", {}},
               {SIGILL, "An illegal instruction", {}},
               {SIGFPE, "An arithmetic trap", {}},
               {SIGABRT, "abort() was called", {}}};

static volatile bool is_watching, survives_crashes;

// If the fault is in the C library, it is in a leaf such as memcpy(), whose caller is at hand.
static Access AccessOf(const siginfo_t& info, const ucontext_t& context) {
  Access access = {reinterpret_cast<uintptr_t>(info.si_addr), false, 0, 0};
#if defined(__linux__) && defined(__x86_64__)
  const greg_t* registers = context.uc_mcontext.gregs;
  access.is_write = (registers[REG_ERR] & 2) != 0;
  access.pc = host::LinkedAddress(static_cast<uintptr_t>(registers[REG_RIP]));
  if (access.pc == 0 && host::IsAmongBuffers(access.address)) {
    access.lr = host::LinkedAddress(*reinterpret_cast<const uintptr_t*>(registers[REG_RSP]));
  }
#elif defined(__linux__) && defined(__aarch64__)
  // The syndrome register is in one of a list of records: a tag, a size and the data.
  const uint32_t kSyndromeTag = 0x45535201;
  const uint32_t* record = reinterpret_cast<const uint32_t*>(context.uc_mcontext.__reserved);
  while (record[0] != 0 && record[0] != kSyndromeTag) record += record[1] / 4;
  access.is_write = record[0] != 0 && (record[2] & 0x40) != 0;
  access.pc = host::LinkedAddress(context.uc_mcontext.pc);
  if (access.pc == 0) access.lr = host::LinkedAddress(context.uc_mcontext.regs[30]);
#elif defined(__APPLE__) && defined(__x86_64__)
  access.is_write = (context.uc_mcontext->__es.__err & 2) != 0;
#elif defined(__APPLE__) && defined(__aarch64__)
  access.is_write = (context.uc_mcontext->__es.__esr & 0x40) != 0;
#else
  static_cast<void>(context);
#endif
  return access;
}

static void OnSignal(int number, siginfo_t* info, void* context) {
  for (const auto& each : signals) {
    if (each.number != number) continue;
    if (is_watching) {
      const Access access = AccessOf(*info, *static_cast<const ucontext_t*>(context));
      const bool is_memory = number == SIGSEGV || number == SIGBUS;
      if (is_memory && host::IsAmongBuffers(access.address)) InterruptStray(access);
      if (survives_crashes) Interrupt(Verdict::kCrash, each.cause, access.pc, access.lr);
    }
    // A fault comes again when this returns, now to the old handler. What was sent does not.
    sigaction(number, &each.before, nullptr);
    if (info->si_code <= 0 || number == SIGABRT) raise(number);
  }
}

void BeginCase() {
  // The handler has its own stack, so that it leaves the kernel's as it was.
  static char handler_stack[1 << 17];
  stack_t stack;
  if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack.ss_sp = handler_stack;
    stack.ss_size = sizeof(handler_stack);
    stack.ss_flags = 0;
    sigaltstack(&stack, nullptr);
  }
  struct sigaction action;
  memset(&action, 0, sizeof(action));
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;  // It is left by longjmp().
  for (auto& each : signals) sigaction(each.number, &action, &each.before);
}

void EndCase() {
  for (const auto& each : signals) sigaction(each.number, &each.before, nullptr);
}

void Watch(uint64_t, bool must_survive) {
  survives_crashes = must_survive;
  is_watching = true;
}

void Unwatch() { is_watching = false; }

#else

void BeginCase() {}
void EndCase() {}
void Watch(uint64_t, bool) {}
void Unwatch() {}

#endif

}  // namespace platform
}  // namespace testgen
