// Reads Thumb instructions, since a fault does not say whether it was a load or a store.
#include "../../bare/image.h"

namespace testgen {
namespace image {

Transfer DecodeTransfer(const uint32_t* frame, const uint32_t* high) {
  if (!IsInFlashOrRam(frame[6])) return Transfer();
  const uint32_t code = Register<uint16_t>(frame[6] & ~1u);
  const auto value = [&](uint32_t n) {
    return n < 4 ? frame[n] : n < 12 ? high[n - 4] : frame[n == 12 ? 4 : 5];
  };
  const uint32_t base = value(code >> 3 & 7), offset = code >> 6 & 31;
  const bool is_store = (code & 0x0800) == 0;
  switch (code >> 12) {
    case 0x5: {  // With a register offset: str, strh, strb, ldrsb, ldr, ldrh, ldrb, ldrsh.
      static const uint8_t kBytes[] = {4, 2, 1, 1, 4, 2, 1, 2};
      return {base + value(offset & 7), kBytes[code >> 9 & 7], (code >> 9 & 7) < 3};
    }
    case 0x6:
      return {base + 4 * offset, 4, is_store};
    case 0x7:
      return {base + offset, 1, is_store};
    case 0x8:
      return {base + 2 * offset, 2, is_store};
    case 0xC:  // stm, ldm
      return {value(code >> 8 & 7), 4, is_store};
#if __ARM_ARCH_ISA_THUMB >= 2
    case 0xE:
    case 0xF:  // Every 32-bit form, floating-point and Helium too, has these two fields.
      return {value(code & 15), 4, (code & 0x10) == 0};
#endif
    default:
      return Transfer();
  }
}

// Within a low-overhead loop, the link register is its counter.
bool FollowsCall(uint32_t address) {
  if (address % 2 == 0 || !IsInFlashOrRam(address - 5) || !IsInFlashOrRam(address - 2))
    return false;
  const uint32_t first = Register<uint16_t>(address - 5), second = Register<uint16_t>(address - 3);
  return (second & 0xFF87) == 0x4780 || (first >> 11 == 0x1E && (second & 0xD000) == 0xD000);
}

}  // namespace image
}  // namespace testgen
