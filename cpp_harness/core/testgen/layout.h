// Where the buffers of one run lie, and what fills them.
#ifndef TESTGEN_LAYOUT_H_
#define TESTGEN_LAYOUT_H_

#include "testgen/operands.h"

namespace testgen {

// One fill is positive and one negative, so a stray minimum or maximum shows in one of them.
const uint8_t kFirstFill = 0xA5, kSecondFill = 0x5A;

enum class Position : uint8_t {
  kPacked,       // Side by side, between short guards.
  kFenceBefore,  // Far apart, each right behind a fence. With no fences, between long guards.
  kFenceAfter,   // Far apart, each ending at a fence.
};

// A set of buffers has a bit for each tensor, at its index. The last bit serves any further ones.
const int kLastTensorBit = 30;
inline uint32_t BitOfTensor(int index) {
  return uint32_t{1} << (index < kLastTensorBit ? index : kLastTensorBit);
}
// The buffers that are promised their alignment: scratch, and lists of multipliers and the like.
const uint32_t kPromisedAligned = uint32_t{1} << 31;
const uint32_t kAllTensors = ~kPromisedAligned;

struct Layout {
  uint8_t fill;
  Position position;
  // These start one element off a 16-byte boundary, or, before a fence, wherever their size has it.
  uint32_t unaligned;
};

// The ways to carry a layout out, from the most watchful to the one that needs least RAM.
enum class Spacing : uint8_t { kFences, kLongGuards, kShortGuards };

class Placer {
 public:
  // `needs` is what an earlier run of the case took.
  Placer(Buffers& buffers, const Layout& layout, Spacing spacing, const Buffers::Census& needs);

  // Each gives false or null if there is no room.
  bool PlaceOperands(Arguments& arguments, bool copy_inputs);
  void* PlaceScratch(const char* name, size_t bytes);

  // Those that ended up off a 16-byte boundary.
  uint32_t unaligned() const { return unaligned_; }

 private:
  void* Place(const Contents& contents, size_t element_bytes, uint32_t bit, size_t shares);

  Buffers& buffers_;
  const Layout& layout_;
  Spacing spacing_;
  size_t likely_reach_;  // Of a stray access.
  size_t share_bytes_;   // Of the spare RAM.
  uint32_t unaligned_ = 0;
};

}  // namespace testgen

#endif  // TESTGEN_LAYOUT_H_
