/* Compares what a kernel wrote with what it must. Never compile this file with -ffast-math. */
#include <float.h>
#include <stdio.h>
#include <string.h>

#include "testgen_unity.h"

#ifdef __FAST_MATH__
#error "Under -ffast-math a comparison would pass a NaN. Give that flag to the kernel alone."
#endif

#define READ_AS(type)                                                     \
  {                                                                       \
    type value;                                                           \
    memcpy(&value, (const char*)data + i * sizeof(value), sizeof(value)); \
    return value;                                                         \
  }

static int64_t code_at(testgen_dtype dtype, const void* data, size_t i) {
  if (dtype == TESTGEN_INT4) return ((((const uint8_t*)data)[i / 2] >> i % 2 * 4 & 15) ^ 8) - 8;
  if (dtype == TESTGEN_INT8) READ_AS(int8_t)
  if (dtype == TESTGEN_UINT8 || dtype == TESTGEN_BOOL) READ_AS(uint8_t)
  if (dtype == TESTGEN_INT16) READ_AS(int16_t)
  if (dtype == TESTGEN_UINT32) READ_AS(uint32_t)
  if (dtype == TESTGEN_INT64) READ_AS(int64_t)
  READ_AS(int32_t)
}

static float real_at(const void* data, size_t i) { READ_AS(float) }

static float magnitude(float value) { return value < 0 ? -value : value; }

static int is_right_code(testgen_dtype dtype, int64_t right, int64_t found, float tolerance,
                         const testgen_bounds* bounds) {
  const uint64_t difference = (uint64_t)found - (uint64_t)right;
  const int fits_int32 = dtype != TESTGEN_INT64 && dtype != TESTGEN_UINT32;
  if (dtype == TESTGEN_BOOL) return 0;
  if (bounds && fits_int32 && (found < bounds->codes[0] || found > bounds->codes[1])) return 0;
  return (float)(found > right ? difference : 0 - difference) <= tolerance;
}

static int is_right_real(float right, float found, float allowed, const testgen_bounds* bounds) {
  if (right != right) return found != found;
  if (magnitude(right) > FLT_MAX) {
    return bounds && bounds->may_saturate && found == (right < 0 ? -FLT_MAX : FLT_MAX);
  }
  if (found == right) return !(bounds && bounds->signed_zeros); /* They are the two zeros. */
  if (bounds && (found < bounds->reals[0] || found > bounds->reals[1])) return 0;
  if (bounds && bounds->relative != 0) {
    const float share = bounds->relative * magnitude(right) + 4 * FLT_MIN;
    if (share < allowed) allowed = share;
  }
  return magnitude(found - right) <= allowed;
}

static float halved(float tolerance, int times) {
  if (times == 255) return 0;
  while (times-- > 0) tolerance /= 2;
  return tolerance;
}

int testgen_compare(const testgen_case* test, int32_t index, int32_t step, const void* actual,
                    char* message, size_t room) {
  const testgen_tensor* tensor = &test->tensors[index].tensor;
  const char* expected = (const char*)tensor->data + (size_t)step * testgen_bytes(tensor);
  const testgen_bounds* bounds = index < test->output_count ? &test->bounds : NULL;
  const uint8_t* halvings = index == 0 ? test->bounds.halvings : NULL;
  const size_t count = testgen_elements(tensor);
  for (size_t i = 0; i < count; ++i) {
    const int64_t right = code_at(tensor->dtype, expected, i);
    const int64_t found = code_at(tensor->dtype, actual, i);
    double shown[] = {(double)right, (double)found};
    if (found == right) continue;
    if (tensor->dtype == TESTGEN_FLOAT32) {
      const float allowed =
          halved(test->tolerance, halvings ? halvings[(size_t)step * count + i] : 0);
      if (is_right_real(real_at(expected, i), real_at(actual, i), allowed, bounds)) continue;
      shown[0] = real_at(expected, i);
      shown[1] = real_at(actual, i);
    } else if (is_right_code(tensor->dtype, right, found, test->tolerance, bounds)) {
      continue;
    }
    /* A small C library prints no floats, so codes that fit go out as integers. */
    if (tensor->dtype == TESTGEN_FLOAT32 || tensor->dtype == TESTGEN_INT64 ||
        tensor->dtype == TESTGEN_UINT32) {
      snprintf(message, room, "Value %lu of the %s: expected %.10g, got %.10g", (unsigned long)i,
               test->tensors[index].name, shown[0], shown[1]);
    } else {
      snprintf(message, room, "Value %lu of the %s: expected %ld, got %ld", (unsigned long)i,
               test->tensors[index].name, (long)right, (long)found);
    }
    return 1;
  }
  return 0;
}
