/* Runs a suite from your own main(), on top of a vendor's SDK. Plain C. */
#ifndef TESTGEN_OWN_MAIN_H_
#define TESTGEN_OWN_MAIN_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs every case and sends the report through `write`. Returns 0 if no case failed. */
int testgen_run_all(void (*write)(const char* text, size_t length));

/* How far a run has got. It may hold anything at first. */
typedef struct {
  uint32_t next_case, check;
} testgen_progress;

typedef struct {
  /* It must have sent or stored the text when it returns, or a crash loses the last of it. */
  void (*write)(const char* text, size_t length);
  /* A counter that rises with each cycle, and may wrap. Or NULL. */
  uint32_t (*cycles)(void);
  /* In memory that a reset leaves alone, so that the run goes on after a crash. Or NULL. */
  testgen_progress* progress;
} testgen_device;

/* As testgen_run_all(), and also writes the records that `testgen report` reads. */
int testgen_run_on(const testgen_device* device);

#ifdef __cplusplus
}
#endif

#endif /* TESTGEN_OWN_MAIN_H_ */
