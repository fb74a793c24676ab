// CRC-32 as zlib has it, by a table that is small enough for any chip.
#ifndef TESTGEN_CRC32_H_
#define TESTGEN_CRC32_H_

#include <stddef.h>
#include <stdint.h>

namespace testgen {

// Start from ~0, and invert the last result.
inline uint32_t UpdateCrc(uint32_t crc, const void* data, size_t bytes) {
  static const uint32_t kNibbles[] = {0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC,
                                      0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
                                      0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
                                      0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C};
  for (size_t i = 0; i < bytes; ++i) {
    crc ^= static_cast<const uint8_t*>(data)[i];
    crc = crc >> 4 ^ kNibbles[crc & 15];
    crc = crc >> 4 ^ kNibbles[crc & 15];
  }
  return crc;
}

}  // namespace testgen

#endif  // TESTGEN_CRC32_H_
