// Sends gcov's counters to `testgen run` after each case, in place of libgcov's files at exit.
// It is linked only for coverage, with --wrap for platform::EndCase() and Watch().
#include <stdlib.h>
#ifdef __unix__
#include <signal.h>
#endif

#include "testgen/platform.h"
#include "testgen/text.h"

extern "C" {
struct gcov_info;
// GCC's <gcov.h> declares it without C linkage.
void __gcov_info_to_gcda(const gcov_info*, void (*on_name)(const char*, void*),
                         void (*on_data)(const void*, unsigned, void*),
                         void* (*allocate)(unsigned, void*), void*);
void __real__ZN7testgen8platform7EndCaseEv();
// Objects compiled with -fprofile-info-section are listed here, and call no __gcov_init().
extern const gcov_info* const testgen_gcov_start[] __attribute__((weak));
extern const gcov_info* const testgen_gcov_end[] __attribute__((weak));
}

namespace testgen {
namespace {

struct CountedFile {
  const gcov_info* info;
  uint32_t hash_sent;
};

CountedFile files[TESTGEN_COUNTED_FILES];
size_t file_count;

// A record holds much less than a file, or than a long path.
class Chunks {
 public:
  explicit Chunks(const char* kind) : kind_(kind) {}
  ~Chunks() { Send(); }

  void Add(uint8_t byte) {
    bytes_[length_++] = byte;
    if (length_ == sizeof(bytes_)) Send();
  }

 private:
  void Send() {
    Record record(kind_);
    for (size_t i = 0; i < length_; ++i) record << Hex{bytes_[i], 2};
    length_ = 0;
  }

  const char* kind_;
  uint8_t bytes_[96];
  size_t length_ = 0;
};

void* NoMemory(unsigned, void*) { return nullptr; }  // Only value profiles ask for any.
void SkipName(const char*, void*) {}

void HashData(const void* data, unsigned bytes, void* state) {
  uint32_t& hash = *static_cast<uint32_t*>(state);
  for (unsigned i = 0; i < bytes; ++i) {
    hash = (hash ^ static_cast<const uint8_t*>(data)[i]) * 16777619u;  // FNV-1a
  }
}

void SendName(const char* name, void*) {
  Chunks chunks("gcda_name");
  while (name != nullptr && *name != '\0') chunks.Add(static_cast<uint8_t>(*name++));
}

void SendData(const void* data, unsigned bytes, void* chunks) {
  for (unsigned i = 0; i < bytes; ++i) {
    static_cast<Chunks*>(chunks)->Add(static_cast<const uint8_t*>(data)[i]);
  }
}

void SendChangedFiles() {
  for (size_t i = 0; i < file_count; ++i) {
    uint32_t hash = 2166136261u;
    __gcov_info_to_gcda(files[i].info, SkipName, HashData, NoMemory, &hash);
    if (hash == files[i].hash_sent) continue;
    files[i].hash_sent = hash;
    {
      Chunks chunks("gcda_data");
      __gcov_info_to_gcda(files[i].info, SendName, SendData, NoMemory, &chunks);
    }
    Record("gcda_end") << i;
  }
  platform::Flush();
}

void Register(const gcov_info* info) {
  if (file_count < TESTGEN_COUNTED_FILES) files[file_count++].info = info;
}

#ifdef __unix__
struct sigaction handlers_before[NSIG];

// The harness passes on a signal that it does not survive.
void OnFatalSignal(int number, siginfo_t* info, void*) {
  sigaction(number, &handlers_before[number], nullptr);
  SendChangedFiles();
  if (info->si_code <= 0 || number == SIGTRAP) raise(number);  // A fault comes again by itself.
}

void SendAtAnyEnding() {
  struct sigaction action = {};
  action.sa_sigaction = OnFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  for (int number : fatal) sigaction(number, &action, &handlers_before[number]);
  atexit(SendChangedFiles);
}
#else
void SendAtAnyEnding() {}
#endif

__attribute__((constructor)) void Start() {
  for (auto* info = +testgen_gcov_start; info != testgen_gcov_end; ++info) Register(*info);
  SendAtAnyEnding();
}

}  // namespace
}  // namespace testgen

extern "C" {

void __gcov_init(const gcov_info* info) { testgen::Register(info); }
void __gcov_exit() {}
void __gcov_merge_add(int64_t*, unsigned) {}

// In QEMU's trace, this function marks the end of a case.
void __wrap__ZN7testgen8platform7EndCaseEv() {
  __real__ZN7testgen8platform7EndCaseEv();
  testgen::SendChangedFiles();
}

#if defined(__unix__) && defined(__LP64__)
// So that the host's harness catches every crash, and says where it was.
void __real__ZN7testgen8platform5WatchEmb(uint64_t, bool);
void __wrap__ZN7testgen8platform5WatchEmb(uint64_t operations, bool) {
  __real__ZN7testgen8platform5WatchEmb(operations, true);
}
#endif

}  // extern "C"
