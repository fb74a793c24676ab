// Tells how two inputs' elements compare, for the comparisons and for minimum and maximum.
#ifndef TESTGEN_REFERENCE_ORDER_H_
#define TESTGEN_REFERENCE_ORDER_H_

#include "broadcast.h"

namespace testgen {
namespace reference {

// Of the first value to the second. A NaN is unordered.
enum Order { kBelow = 1, kSame = 2, kAbove = 4, kUnordered = 8 };

template <typename T>
Order OrderOf(T first, T second) {
  if (first == second) return kSame;
  return first < second ? kBelow : first > second ? kAbove : kUnordered;
}

// Of the values as they are stored.
inline Order StoredOrder(const testgen_call& call, size_t first, size_t second) {
  const testgen_tensor &a = call.input, &b = call.input2;
  switch (a.dtype) {
    case TESTGEN_FLOAT32:
      return OrderOf(Element<float>(a, first), Element<float>(b, second));
    case TESTGEN_INT64:
      return OrderOf(Element<int64_t>(a, first), Element<int64_t>(b, second));
    case TESTGEN_BOOL:
      return OrderOf(Element<uint8_t>(a, first), Element<uint8_t>(b, second));
    default:
      return OrderOf(Code(a, first), Code(b, second));
  }
}

// Stores whether each pair is in one of these orders. Codes are compared after scaling.
template <typename Params>
testgen_status StoreWhether(const testgen_call& call, const Params& params, int orders) {
  return ForEachPair(call, [&](size_t index, size_t first, size_t second) {
    Order order;
    if (call.input.scale_count == 0) {
      order = StoredOrder(call, first, second);
    } else {
      const Operands scaled = InCommonUnit(call, params, first, second);
      order = OrderOf(scaled.first, scaled.second);
    }
    static_cast<uint8_t*>(call.result)[index] = (order & orders) != 0;
  });
}

// Stores the first input where the pair is in this order, and the second elsewhere.
inline testgen_status StoreFirstWhere(const testgen_call& call, Order order) {
  return ForEachPair(call, [&](size_t index, size_t first, size_t second) {
    const bool takes_first = StoredOrder(call, first, second) == order;
    StoreCopy(call, index, takes_first ? call.input : call.input2, takes_first ? first : second);
  });
}

}  // namespace reference
}  // namespace testgen

#endif  // TESTGEN_REFERENCE_ORDER_H_
