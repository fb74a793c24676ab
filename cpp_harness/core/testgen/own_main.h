/* Runs a suite from your own main(), on top of a vendor's SDK. Plain C. */
#ifndef TESTGEN_OWN_MAIN_H_
#define TESTGEN_OWN_MAIN_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs every case and sends the report through `write`. Returns 0 if no case failed. */
int testgen_run_all(void (*write)(const char* text, size_t length));

#ifdef __cplusplus
}
#endif

#endif /* TESTGEN_OWN_MAIN_H_ */
