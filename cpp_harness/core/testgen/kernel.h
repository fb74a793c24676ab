/* What an adapter sees: the tensors of one call, and the services of the harness. Plain C. */
#ifndef TESTGEN_KERNEL_H_
#define TESTGEN_KERNEL_H_

#include <stddef.h>
#include <stdint.h>

#ifndef TESTGEN_API
#ifdef __cplusplus
#define TESTGEN_API extern "C"
#else
#define TESTGEN_API extern
#endif
#endif

#define TESTGEN_MAX_RANK 6

typedef enum {
  TESTGEN_ABSENT,
  TESTGEN_FLOAT32,
  TESTGEN_INT4, /* Two in each byte, the low nibble first. */
  TESTGEN_INT8,
  TESTGEN_UINT8,
  TESTGEN_INT16,
  TESTGEN_INT32,
  TESTGEN_INT64,
  TESTGEN_BOOL, /* One byte, which is 0 or 1. */
  TESTGEN_UINT32,
  TESTGEN_FLOAT16 /* IEEE 754 binary16. */
} testgen_dtype;

typedef enum {
  TESTGEN_ROUNDING_NONE, /* float32 */
  TESTGEN_ROUNDING_DOUBLE,
  TESTGEN_ROUNDING_SINGLE,
  TESTGEN_ROUNDING_REDUCED,
  TESTGEN_ROUNDING_FLOAT64 /* By the scales themselves. Only fully connected has it. */
} testgen_rounding;

typedef enum {
  TESTGEN_OK,
  TESTGEN_REFUSED,      /* The kernel returned an error for a legal case. The case fails. */
  TESTGEN_UNSUPPORTED,  /* The kernel is not meant for this case. The case is skipped. */
  TESTGEN_MISCONFIGURED /* The build is wrong, so no verdict would mean anything. */
} testgen_status;

/* Images are NHWC and filters OHWI. real = (code - zero_point) * scale. */
typedef struct {
  const void* data; /* NULL for an absent tensor. */
  testgen_dtype dtype;
  int32_t rank; /* 0 for a scalar. */
  int32_t shape[TESTGEN_MAX_RANK];
  int32_t scale_count; /* 0 if not quantized, 1 per tensor, or one for each channel. */
  const float* scale;
  const int32_t* zero_point;
} testgen_tensor;

/* The lists hold every tensor. The fields before them repeat those whose ports have these names.
 * Where no port is called `input` or `output`, that field repeats the first of its list. */
typedef struct {
  testgen_tensor input;
  testgen_tensor input2;
  testgen_tensor filter;
  testgen_tensor bias;
  testgen_tensor output; /* The type, shape and quantization of `result`. */
  testgen_rounding rounding;
  const void* model; /* The case as a .tflite model, in suites for TFLite Micro. */
  void* result;      /* Where the kernel writes its output. */

  /* Every port that is only read, in order. A variadic port gives several entries, and an optional
   * one that is left out gives one of TESTGEN_ABSENT. */
  const testgen_tensor* inputs;
  int32_t input_count;
  const testgen_tensor* outputs; /* The type, shape and quantization of each of `results`. */
  int32_t output_count;
  void* const* results;
  const testgen_tensor* states; /* Likewise for `state_buffers`. */
  int32_t state_count;
  void* const* state_buffers; /* They hold the state before this call, and must hold the new one. */
  int32_t step;               /* 0 for the first call of a series. */
} testgen_call;

/* Exactly `bytes` of memory, 16-byte aligned, between guards, valid until the adapter returns.
 * If the target has too little RAM, this does not return and the case is skipped. A size that is
 * negative, or far more than the case can use, fails it.
 * One run of each case gives it unaligned, to end at a fence. Only a stray read counts there. */
TESTGEN_API void* testgen_scratch(size_t bytes);

/* The same, for a runtime's own memory, which does not count as the kernel's scratch.
 * Reports call it by `name`, a string constant. */
TESTGEN_API void* testgen_memory(const char* name, size_t bytes);

/* The most that testgen_scratch() can give now. */
TESTGEN_API size_t testgen_scratch_limit(void);

/* Returns `status`, and keeps the string constant `reason` for the report. */
TESTGEN_API testgen_status testgen_because(testgen_status status, const char* reason);

/* Optional: a case's cost then covers only what runs between these two. */
TESTGEN_API void testgen_cost_begin(void);
TESTGEN_API void testgen_cost_end(void);

static inline size_t testgen_elements(const testgen_tensor* tensor) {
  size_t count = tensor->dtype == TESTGEN_ABSENT ? 0 : 1;
  for (int32_t axis = 0; axis < tensor->rank; ++axis) count *= (size_t)tensor->shape[axis];
  return count;
}

static inline size_t testgen_bytes(const testgen_tensor* tensor) {
  static const uint8_t nibbles[] = {0, 8, 1, 2, 2, 4, 8, 16, 2, 8, 4};
  return (testgen_elements(tensor) * nibbles[tensor->dtype] + 1) / 2;
}

#endif /* TESTGEN_KERNEL_H_ */
