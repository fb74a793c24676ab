/* Runs a case under Unity, with a guard on both sides of every buffer. Plain C99. */
#include "testgen_unity.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "unity.h"

/* The RAM for one case's buffers. A case that needs more is ignored. */
#ifndef TESTGEN_WORKSPACE_BYTES
#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
#define TESTGEN_WORKSPACE_BYTES (64 << 20)
#else
#define TESTGEN_WORKSPACE_BYTES 16384
#endif
#endif

/* The kernel is promised tensors at multiples of this, and may read so far past their ends. */
#ifndef TESTGEN_ALIGNMENT
#define TESTGEN_ALIGNMENT 1
#endif
#ifndef TESTGEN_READ_SLACK
#define TESTGEN_READ_SLACK 0
#endif

/* C has no way to stop a stray read, but AddressSanitizer does at a poisoned guard. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define TESTGEN_POISONS
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(TESTGEN_POISONS)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION ASAN_POISON_MEMORY_REGION
#endif

enum { MOST_BUFFERS = 48, LEAST_GUARD = 64 + TESTGEN_READ_SLACK };
typedef enum { PASSED, FAILED, IGNORED } verdict;

typedef struct {
  const char* name;
  const void* original; /* If there is one, the buffer is a copy that must stay one. */
  uint8_t* data;
  size_t bytes, guard_before, guard_after;
} buffer;

static uint8_t workspace[TESTGEN_WORKSPACE_BYTES];

static struct {
  buffer buffers[MOST_BUFFERS];
  int count;
  size_t used, guard, fair_scratch;
  uint8_t fill;
  const char* reason;
  jmp_buf escape;
  verdict escaped_with;
  char message[200];
} run;

static void escape(verdict outcome, const char* why, const char* name) {
  snprintf(run.message, sizeof(run.message), "%s %s", why, name);
  run.escaped_with = outcome;
  longjmp(run.escape, 1);
}

static size_t room_with(size_t guard) {
  const size_t taken = run.used + 2 * guard + 32;
  return taken < sizeof(workspace) ? sizeof(workspace) - taken : 0;
}

/* `offset` bytes past a 16-byte boundary. */
static uint8_t* place(const char* name, size_t bytes, size_t offset, const void* original) {
  const size_t guard = bytes < room_with(run.guard) ? run.guard : LEAST_GUARD;
  uint8_t* first = workspace + run.used;
  const size_t before = guard + (0 - ((uintptr_t)first + guard)) % 16 + offset;
  const buffer placed = {name, original, first + before, bytes, before, guard};
  if (run.count == MOST_BUFFERS) escape(FAILED, "There are too many buffers for another", name);
  if (bytes >= room_with(guard))
    escape(IGNORED, "TESTGEN_WORKSPACE_BYTES has no room for the", name);
  run.buffers[run.count++] = placed;
  run.used += before + bytes + guard;
  memset(first, run.fill, before + bytes + guard);
  if (original != NULL) memcpy(placed.data, original, bytes);
  ASAN_POISON_MEMORY_REGION(first, before);
  ASAN_POISON_MEMORY_REGION(placed.data + bytes + TESTGEN_READ_SLACK, guard - TESTGEN_READ_SLACK);
  return placed.data;
}

void* testgen_scratch(size_t bytes) {
  if (bytes > run.fair_scratch && bytes >= room_with(LEAST_GUARD)) {
    escape(FAILED, "It asked for a negative or absurd amount of", "scratch");
  }
  return place("scratch", bytes, 0, NULL);
}

void* testgen_memory(const char* name, size_t bytes) { return place(name, bytes, 0, NULL); }
size_t testgen_scratch_limit(void) { return room_with(LEAST_GUARD + 1); }
void testgen_cost_begin(void) {}
void testgen_cost_end(void) {}

testgen_status testgen_because(testgen_status status, const char* reason) {
  run.reason = reason;
  return status;
}

static int holds_fill(const uint8_t* first, size_t bytes) {
  return first[0] == run.fill && memcmp(first, first + 1, bytes - 1) == 0;
}

static void check_buffers(void) {
  for (const buffer* each = run.buffers; each != run.buffers + run.count; ++each) {
    if (!holds_fill(each->data - each->guard_before, each->guard_before)) {
      escape(FAILED, "A stray write before the start of the", each->name);
    }
    if (!holds_fill(each->data + each->bytes, each->guard_after)) {
      escape(FAILED, "A stray write past the end of the", each->name);
    }
    if (each->original != NULL && memcmp(each->data, each->original, each->bytes) != 0) {
      escape(FAILED, "It changed the", each->name);
    }
  }
}

static size_t element_bytes(testgen_tensor tensor) {
  tensor.rank = 0;
  return testgen_bytes(&tensor);
}

/* One element off a 16-byte boundary, or as near to that as the kernel's promise allows. */
static size_t offset_of(const testgen_tensor* tensor, int is_shifted) {
  const size_t element = element_bytes(*tensor);
  return !is_shifted ? 0 : (element > TESTGEN_ALIGNMENT ? element : TESTGEN_ALIGNMENT) % 16;
}

static void fill_named_fields(const testgen_case* test, const testgen_tensor* list,
                              testgen_call* call) {
  const int32_t written = test->output_count + test->state_count;
  call->output = list[0];
  call->input = list[written];
  for (int32_t n = written; n < written + test->input_count; ++n) {
    const char* name = test->tensors[n].name;
    if (strcmp(name, "input") == 0) call->input = list[n];
    if (strcmp(name, "input2") == 0) call->input2 = list[n];
    if (strcmp(name, "filter") == 0) call->filter = list[n];
    if (strcmp(name, "bias") == 0) call->bias = list[n];
  }
}

static void run_series(const testgen_case* test, int is_shifted) {
  static testgen_tensor list[MOST_BUFFERS];
  static void* results[MOST_BUFFERS];
  const int32_t written = test->output_count + test->state_count;
  for (int32_t n = 0; n < written; ++n) {
    const testgen_tensor* tensor = &test->tensors[n].tensor;
    const size_t bytes = testgen_bytes(tensor), element = element_bytes(*tensor);
    const int64_t zero = tensor->scale_count != 0 ? tensor->zero_point[0] : 0;
    uint8_t* data = place(test->tensors[n].name, bytes, offset_of(tensor, is_shifted), NULL);
    for (size_t i = 0; n >= test->output_count && i < bytes; i += element)
      memcpy(data + i, &zero, element);
    list[n] = *tensor;
    list[n].data = NULL;
    results[n] = data;
  }
  const size_t used = run.used;
  for (int32_t step = 0; step < test->steps; ++step, run.count = written, run.used = used) {
    testgen_call call;
    memset(&call, 0, sizeof(call));
    for (int32_t n = 0; n < test->output_count; ++n)
      memset(results[n], run.fill, run.buffers[n].bytes);
    for (int32_t n = written; n < written + test->input_count; ++n) {
      const testgen_named_tensor* input = &test->tensors[n];
      const size_t bytes = testgen_bytes(&input->tensor);
      list[n] = input->tensor;
      if (input->tensor.dtype == TESTGEN_ABSENT) continue;
      list[n].data =
          place(input->name, bytes, offset_of(&input->tensor, is_shifted),
                (const char*)input->tensor.data + (input->is_constant ? 0 : (size_t)step * bytes));
    }
    fill_named_fields(test, list, &call);
    call.rounding = test->rounding;
    call.result = results[0];
    call.results = results;
    call.outputs = list;
    call.output_count = test->output_count;
    call.states = list + test->output_count;
    call.state_buffers = results + test->output_count;
    call.state_count = test->state_count;
    call.inputs = list + written;
    call.input_count = test->input_count;
    call.step = step;

    run.reason = "no reason was given";
    const testgen_status status = test->adapter(&call, test->params);
    ASAN_UNPOISON_MEMORY_REGION(workspace, run.used);
    if (status == TESTGEN_UNSUPPORTED)
      escape(IGNORED, "The adapter does not support this case:", run.reason);
    if (status != TESTGEN_OK) escape(FAILED, "The kernel refused a legal case:", run.reason);
    check_buffers();
    for (int32_t n = 0; n < written; ++n) {
      if (testgen_compare(test, n, step, results[n], run.message, sizeof(run.message))) {
        run.escaped_with = FAILED;
        longjmp(run.escape, 1);
      }
    }
  }
}

static verdict run_with(const testgen_case* test, uint8_t fill, int is_shifted) {
  run.fill = fill;
  run.count = 0;
  run.used = 0;
  run.escaped_with = PASSED;
  if (setjmp(run.escape) == 0) run_series(test, is_shifted);
  ASAN_UNPOISON_MEMORY_REGION(workspace, run.used);
  return run.escaped_with;
}

/* Guards are long enough for a stray row or tensor, where the workspace has room for that. */
static void size_guards(const testgen_case* test) {
  const size_t count = (size_t)(test->output_count + test->state_count + test->input_count);
  size_t total = 0, largest = 0;
  for (size_t n = 0; n < count; ++n) {
    const size_t bytes = testgen_bytes(&test->tensors[n].tensor);
    total += bytes;
    if (bytes > largest) largest = bytes;
  }
  const size_t share =
      total < sizeof(workspace) ? (sizeof(workspace) - total) / (4 * count + 4) : 0;
  run.guard = share < 4 * largest + 1024 ? share : 4 * largest + 1024;
  if (run.guard < LEAST_GUARD) run.guard = LEAST_GUARD;
  run.fair_scratch = 65536 + 1024 * total;
}

void testgen_expect(const testgen_case* test, int line) {
  size_guards(test);
  /* One fill is positive and one negative, so a stray minimum or maximum shows in one of them. */
  verdict outcome = run_with(test, 0xA5, 0);
  if (outcome == PASSED) outcome = run_with(test, 0x5A, 0);
  /* A kernel that needs aligned buffers may decline this run. */
  if (outcome == PASSED && run_with(test, 0xA5, 1) == FAILED) {
    const size_t length = strlen(run.message);
    snprintf(run.message + length, sizeof(run.message) - length, ", at unaligned addresses");
    outcome = FAILED;
  }
  if (outcome == FAILED) UNITY_TEST_FAIL(line, run.message);
  if (outcome == IGNORED) UNITY_TEST_IGNORE(line, run.message);
}
