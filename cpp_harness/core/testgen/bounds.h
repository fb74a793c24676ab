// What an output must keep to, besides its case's one absolute tolerance. See docs/arithmetic.md.
#ifndef TESTGEN_BOUNDS_H_
#define TESTGEN_BOUNDS_H_

#include <float.h>

#include "testgen/operators.h"

namespace testgen {

struct Bounds {
  // The lowest and highest output. No tolerance widens them.
  int32_t codes[2];
  float reals[2];
  float relative;        // Unless it is 0, an error must also be within this share of the value.
  const void* halvings;  // Null, or a byte for each output: how often the tolerance is halved.
  bool signed_zeros;     // Whether a zero of the other sign is wrong.
  bool may_saturate;     // Whether the largest float will do where an infinity is expected.
};

// The first suites were stored without bounds. They get those that follow from their parameters.
namespace implied {

inline Bounds Between(float lowest, float highest, float roundings = 0) {
  return {{INT32_MIN, INT32_MAX},
          {lowest, highest},
          roundings * (FLT_EPSILON / 2),
          nullptr,
          false,
          false};
}

inline Bounds BoundsOf(const testgen_call&, const void*) { return Between(-FLT_MAX, FLT_MAX); }

template <typename Params, typename = decltype(Params::clamp_float)>
Bounds BoundsOf(const testgen_call&, const Params* params) {
  return {{params->clamp[0], params->clamp[1]},
          {params->clamp_float[0], params->clamp_float[1]},
          0,
          nullptr,
          false,
          false};
}

// These three figures are derived in the operators' Python modules.
inline Bounds BoundsOf(const testgen_call& call, const testgen_softmax_params*) {
  return Between(0, 1, static_cast<float>(call.input.shape[call.input.rank - 1] + 436));
}
inline Bounds BoundsOf(const testgen_call&, const testgen_logistic_params*) {
  return Between(0, 1, 2255);
}
inline Bounds BoundsOf(const testgen_call&, const testgen_tanh_params*) {
  return Between(-1, 1, 11);
}

}  // namespace implied
}  // namespace testgen

#endif  // TESTGEN_BOUNDS_H_
