/* A copy by RISC-V vectors. Each define puts one mistake into it. */
#include <riscv_vector.h>

#include "testgen/operators.h"

testgen_status testgen_reshape(const testgen_call* call, const testgen_reshape_params* params) {
  const int8_t* from = (const int8_t*)call->input.data;
  int8_t* to = (int8_t*)call->result;
  (void)params;
  for (size_t left = testgen_elements(&call->input), length; left > 0; left -= length) {
    length = __riscv_vsetvl_e8m1(left);
    vint8m1_t values = __riscv_vle8_v_i8m1(from, length);
#if defined(LOADS_WHOLE_VECTORS)
    values = __riscv_vle8_v_i8m1(from, __riscv_vsetvlmax_e8m1()); /* whole */
    __asm volatile("" : "+vr"(values));
#elif defined(COUNTS_ON_THE_TAIL)
    /* It takes the lanes past `length` to have stayed 0. */
    const size_t all = __riscv_vsetvlmax_e8m1();
    vint8m1_t lanes = __riscv_vmv_v_x_i8m1(0, all);
    __asm volatile("vsetvli zero, %1, e8, m1, ta, ma\n vmv.v.i %0, 0"
                   : "+vr"(lanes)
                   : "r"(length)
                   : "vl", "vtype");
    const vint8m1_t sum = __riscv_vredor_vs_i8m1_i8m1(lanes, lanes, all);
    values = __riscv_vadd_vx_i8m1(values, __riscv_vmv_x_s_i8m1_i8(sum), length);
#endif
    __riscv_vse8_v_i8m1(to, values, length);
#ifdef STEPS_BY_16
    from += 16, to += 16;
#else
    from += length, to += length;
#endif
  }
  return TESTGEN_OK;
}
