/* A case as a suite for Unity describes it. Plain C99. */
#ifndef TESTGEN_UNITY_H_
#define TESTGEN_UNITY_H_

#include "testgen/operators.h"

typedef struct {
  const char* name;
  int is_constant; /* If not, its data goes on with that of each later step of a series. */
  /* As one call sees it. If the kernel writes it, the data is what it must then hold. */
  testgen_tensor tensor;
} testgen_named_tensor;

/* What the outputs must keep to, besides the tolerance. testgen/quant/bounds.py has the rules. */
typedef struct {
  int32_t codes[2];
  float reals[2];
  float relative;
  const uint8_t* halvings;
  int signed_zeros, may_saturate;
} testgen_bounds;

typedef struct {
  const testgen_named_tensor* tensors; /* The outputs, then the states, then the inputs. */
  int32_t output_count, state_count, input_count;
  int32_t steps; /* 1 unless the case is a series of calls. */
  testgen_rounding rounding;
  float tolerance;
  testgen_bounds bounds;
  testgen_status (*adapter)(const testgen_call* call, const void* params);
  const void* params;
} testgen_case;

/* Runs the case three times, and fails or ignores Unity's current test as it turns out. */
void testgen_expect(const testgen_case* test, int line);

/* For testgen_expect(). Gives 0, or else 1 and a message about the first wrong value. */
int testgen_compare(const testgen_case* test, int32_t index, int32_t step, const void* actual,
                    char* message, size_t room);

#endif /* TESTGEN_UNITY_H_ */
