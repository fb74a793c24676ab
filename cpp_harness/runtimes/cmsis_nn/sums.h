// Each row's sum of weights, which some kernels want ready. Releases take more and more into it.
#ifndef TESTGEN_CMSIS_NN_SUMS_H_
#define TESTGEN_CMSIS_NN_SUMS_H_

#include "calls.h"

namespace testgen {
namespace cmsis {

struct SumTerms {
  int32_t columns, rows;
  const int8_t* weights;
  int32_t input_offset, weight_offset;
};

// 5.0.0
template <typename Bias>
void SumRows(arm_cmsis_nn_status (*sum)(int32_t*, int32_t, int32_t, const int8_t*), Bias* sums,
             const SumTerms& of, const Bias*) {
  sum(sums, of.columns, of.rows, of.weights);
}

// 6.0.0, and for 64 bits every release since.
template <typename Bias>
void SumRows(arm_cmsis_nn_status (*sum)(Bias*, int32_t, int32_t, const int8_t*, int32_t,
                                        const Bias*),
             Bias* sums, const SumTerms& of, const Bias* bias) {
  sum(sums, of.columns, of.rows, of.weights, of.input_offset, bias);
}

template <typename Bias>
void SumRows(arm_cmsis_nn_status (*sum)(Bias*, int32_t, int32_t, const int8_t*, int32_t, int32_t,
                                        const Bias*),
             Bias* sums, const SumTerms& of, const Bias* bias) {
  sum(sums, of.columns, of.rows, of.weights, of.input_offset, of.weight_offset, bias);
}

inline SumTerms TermsOf(const testgen_tensor& weights, int32_t input_offset,
                        int32_t weight_offset) {
  return {weights.shape[1], weights.shape[0], Data<int8_t>(weights), input_offset, weight_offset};
}

// Where a kernel asks for a buffer, that must hold the sums.
inline void FillSums(const cmsis_nn_context& buffer, const testgen_tensor& weights,
                     int32_t input_offset, int32_t weight_offset, const int32_t* bias) {
#ifndef TESTGEN_LACKS_VECTOR_SUM
#ifdef TESTGEN_LACKS_FULLY_CONNECTED_WRAPPER
  // Until 7.0.0 the kernel itself applies the offset and the bias.
  input_offset = 1;
  bias = nullptr;
#endif
  if (buffer.size > 0) {
    SumRows(arm_vector_sum_s8, static_cast<int32_t*>(buffer.buf),
            TermsOf(weights, input_offset, weight_offset), bias);
  }
#else
  static_cast<void>(buffer), static_cast<void>(weights), static_cast<void>(input_offset);
  static_cast<void>(weight_offset), static_cast<void>(bias);
#endif
}

}  // namespace cmsis
}  // namespace testgen

#endif  // TESTGEN_CMSIS_NN_SUMS_H_
