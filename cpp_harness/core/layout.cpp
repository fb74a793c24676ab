#include "testgen/layout.h"

#include <string.h>

#include "testgen/compact.h"

namespace testgen {

// Spare RAM goes on both sides of each buffer, and most to those that a kernel writes.
const size_t kWritableShares = 3, kInputShares = 1, kListShares = 0;
const size_t kLeastGuard = Buffers::kGuardBytes + platform::kReadSlack;

Placer::Placer(Buffers& buffers, const Layout& layout, Spacing spacing,
               const Buffers::Census& needs)
    : buffers_(buffers), layout_(layout), spacing_(spacing) {
  likely_reach_ = 8 * needs.largest + 1024;
  const size_t count = static_cast<size_t>(needs.count);
  const size_t kMostLists = 4;
  const size_t lists = layout.position == Position::kFenceAfter ? kMostLists : 0;
  const size_t overhead = spacing == Spacing::kFences ? 2 * platform::FenceGranule() : 2 * 80;
  const size_t taken = needs.bytes + (count + lists) * overhead;
  const size_t spare = platform::Available() > taken ? platform::Available() - taken : 0;
  const size_t shares = kInputShares * count + (kWritableShares - kInputShares) * needs.writable;
  // An eighth is left for the heap.
  share_bytes_ = shares != 0 ? Divided(spare / 8 * 7, 2 * shares) : 0;
}

void* Placer::Place(const Contents& contents, size_t element_bytes, uint32_t bit, size_t shares) {
  if (platform::kAlignment > 1 && bit != kPromisedAligned && element_bytes < platform::kAlignment) {
    element_bytes = platform::kAlignment;
  }
  const bool unaligned = (layout_.unaligned & bit) != 0;
  const size_t room = shares * share_bytes_;
  const size_t offset = unaligned && bit != kPromisedAligned ? element_bytes : 0;
  void* buffer;
  if (platform::HasFences() && spacing_ == Spacing::kFences) {
    // Behind a short fence lies the next buffer's granule, which must then be a guard throughout.
    const size_t granule = platform::FenceGranule();
    const bool short_fences = share_bytes_ + granule < likely_reach_ / 2;
    const Side side = layout_.position == Position::kFenceAfter ? Side::kAfter : Side::kBefore;
    buffer = buffers_.AddFenced(contents, side, unaligned ? element_bytes : 16, room,
                                short_fences ? granule : kLeastGuard);
  } else if (spacing_ == Spacing::kLongGuards) {
    const size_t guard = room < likely_reach_ ? room : likely_reach_;
    buffer = buffers_.AddSpaced(contents, offset, Buffers::kGuardBytes + guard);
  } else {
    buffer = buffers_.Add(contents.name, contents.bytes, offset, contents.original);
  }
  if (reinterpret_cast<uintptr_t>(buffer) % 16 != 0) unaligned_ |= bit;
  return buffer;
}

bool Placer::PlaceOperands(Arguments& arguments, bool copy_inputs) {
  // Each list takes a fence, so on a chip they would leave the tensors shorter ones.
  const bool with_lists =
      platform::HasFences() && spacing_ == Spacing::kFences &&
      (layout_.position == Position::kFenceAfter || platform::Available() > SIZE_MAX / 4);
  Operand operand;
  for (int index = 0; arguments.Get(index, operand); ++index) {
    const bool is_input = operand.contents.original != nullptr;
    if (operand.pointer == nullptr || (is_input && !copy_inputs)) continue;
    const bool has_entry = buffers_.count() < Buffers::kMostOperands;
    if (!operand.is_tensor && !(with_lists && has_entry)) continue;
    if (!has_entry) return false;
    const void* buffer =
        operand.is_tensor
            ? Place(operand.contents, operand.element_bytes, BitOfTensor(index),
                    is_input ? kInputShares : kWritableShares)
            : Place(operand.contents, operand.element_bytes, kPromisedAligned, kListShares);
    if (buffer == nullptr && operand.is_tensor) return false;
    if (buffer != nullptr) memcpy(operand.pointer, &buffer, sizeof(buffer));
  }
  if (platform::HasFences() && layout_.position == Position::kFenceAfter)
    buffers_.MakeCopiesReadOnly();
  arguments.FillNamedFields();
  return true;
}

void* Placer::PlaceScratch(const char* name, size_t bytes) {
  if (bytes > platform::Available()) return buffers_.Add(name, bytes);
  void* scratch = Place({name, bytes, nullptr}, 1, kPromisedAligned, kWritableShares);
  return scratch != nullptr || spacing_ == Spacing::kShortGuards ? scratch
                                                                 : buffers_.Add(name, bytes);
}

}  // namespace testgen
