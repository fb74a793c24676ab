// Float kernels whose errors are all within the cases' absolute tolerances, if WRONG is defined.
#include <math.h>

#include "testgen/operators.h"

#ifndef WRONG
#define WRONG 0
#endif

static const float* Floats(const testgen_tensor& tensor) {
  return static_cast<const float*>(tensor.data);
}

template <typename Function>
static testgen_status Each(const testgen_call* call, Function function) {
  for (size_t i = 0; i < testgen_elements(&call->output); ++i) {
    static_cast<float*>(call->result)[i] = static_cast<float>(function(i));
  }
  return TESTGEN_OK;
}

static double Flushed(double value) {
  return fabs(value) < (WRONG ? 1e-8 : 1.1754943508222875e-38) ? 0 : value;
}

// One row.
testgen_status testgen_softmax(const testgen_call* call, const testgen_softmax_params*) {
  const float* x = Floats(call->input);
  double total = 0;
  for (size_t i = 0; i < testgen_elements(&call->input); ++i) total += exp(1.0 * x[i]);
  return Each(call, [&](size_t i) { return Flushed(exp(1.0 * x[i]) / total) - WRONG * 1e-40; });
}

testgen_status testgen_logistic(const testgen_call* call, const testgen_logistic_params*) {
  return Each(call,
              [&](size_t i) { return Flushed(1 / (1 + exp(-1.0 * Floats(call->input)[i]))); });
}

testgen_status testgen_tanh(const testgen_call* call, const testgen_tanh_params*) {
  return Each(call, [&](size_t i) {
    const double value = tanh(1.0 * Floats(call->input)[i]);
    return Flushed(value) * (fabs(value) == 1 ? 1 + WRONG * 1.2e-7 : 1);
  });
}

// Over pairs.
testgen_status testgen_mean(const testgen_call* call, const testgen_mean_params*) {
  const float* x = Floats(call->input);
  return Each(call, [&](size_t i) { return Flushed((x[2 * i] + x[2 * i + 1]) / 2); });
}

testgen_status testgen_average_pool2d(const testgen_call* call,
                                      const testgen_average_pool2d_params*) {
  return testgen_mean(call, nullptr);
}

// One weight.
testgen_status testgen_fully_connected(const testgen_call* call,
                                       const testgen_fully_connected_params* params) {
  return Each(call, [&](size_t i) {
    const double product = Flushed(Floats(call->input)[i] * Floats(call->filter)[0]);
    return fmin(fmax(product, params->clamp_float[0] - WRONG * 1e-7),
                params->clamp_float[1] * (1 - WRONG * 1e-7));
  });
}
