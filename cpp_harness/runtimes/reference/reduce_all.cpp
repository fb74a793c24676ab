// Whether every value over some axes is true.
#include "reduce.h"

TESTGEN_API testgen_status testgen_reduce_all(const testgen_call* call,
                                              const testgen_reduce_all_params* params) {
  using namespace testgen::reference;
  return ForEachLine(call->input, params->axes, params->axis_count,
                     [&](size_t index, const Line& line) {
                       size_t step = 0;
                       while (step < line.count && Element<uint8_t>(call->input, line.Offset(step)))
                         ++step;
                       static_cast<uint8_t*>(call->result)[index] = step == line.count;
                     });
}
