// Each row along the last axis, divided by its Euclidean length.
#include <math.h>

#include "fixed_point.h"

namespace testgen {
namespace reference {

inline void NormalizeFloats(const testgen_call& call, size_t first, size_t end) {
  const float* input = static_cast<const float*>(call.input.data);
  float squares = 0;
  for (size_t i = first; i < end; ++i) squares += input[i] * input[i];
  const float length = fmaxf(sqrtf(squares), 1e-6f);
  for (size_t i = first; i < end; ++i) StoreFloat(call, i, input[i] / length);
}

inline void NormalizeCodes(const testgen_call& call, size_t first, size_t end) {
  int32_t squares = 0;
  for (size_t i = first; i < end; ++i) squares += Centred(call.input, i) * Centred(call.input, i);
  const Factor inverse = InverseRoot(squares);
  const int shift = inverse.shift + 7;  // The output's scale is 1/128.
  for (size_t i = first; i < end; ++i) {
    StoreSaturated(call, i,
                   Requantize(Centred(call.input, i), inverse.multiplier, shift, call.rounding));
  }
}

}  // namespace reference
}  // namespace testgen

TESTGEN_API testgen_status testgen_l2_normalization(const testgen_call* call,
                                                    const testgen_l2_normalization_params*) {
  using namespace testgen::reference;
  const size_t length = call->input.shape[call->input.rank - 1];
  for (size_t first = 0; first < testgen_elements(&call->input); first += length) {
    (IsFloat(*call) ? NormalizeFloats : NormalizeCodes)(*call, first, first + length);
  }
  return TESTGEN_OK;
}
