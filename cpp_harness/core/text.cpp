#include "testgen/text.h"

#include <string.h>

#include "testgen/compact.h"
#include "testgen/platform.h"

namespace testgen {

Text& Text::operator<<(const char* text) {
  while (*text != '\0') Put(*text++);
  return *this;
}

Text& Text::operator<<(Hex number) {
  while (number.digits-- > 0) Put("0123456789abcdef"[(number.value >> (4 * number.digits)) & 15]);
  return *this;
}

Text& Text::operator<<(unsigned long long number) {
  char digits[20];
  int count = 0;
  do {
    const uint64_t tens = Quotient(number, 10);
    digits[count++] = static_cast<char>('0' + number - 10 * tens);
    number = tens;
  } while (number != 0);
  while (count > 0) Put(digits[--count]);
  return *this;
}

Text& Text::operator<<(long long number) {
  const unsigned long long bits = static_cast<unsigned long long>(number);
  return number < 0 ? *this << '-' << (0 - bits) : *this << bits;
}

// Nine digits, which tell any two floats apart. In integers, as double costs a Cortex-M0 6 KB.
Text& Text::operator<<(float number) {
  uint32_t bits;
  memcpy(&bits, &number, sizeof(bits));
  const int biased = static_cast<int>(bits >> 23 & 0xFF);
  uint64_t value = (bits & 0x7FFFFF) | (biased != 0 && biased != 0xFF ? 0x800000 : 0);
  if (biased == 0xFF && value != 0) return *this << "nan";
  if (bits >> 31 != 0) Put('-');
  if (value == 0) return *this << (biased == 0 ? "0" : "inf");

  // The number is value * 2^twos * 10^(exponent - 8) throughout.
  int exponent = 8;
  for (int twos = (biased != 0 ? biased : 1) - 150; twos != 0;) {
    const bool has_room = value >> 60 == 0;
    if (has_room == (twos > 0)) {
      value = has_room ? value << 1 : value >> 1;
      twos += has_room ? -1 : 1;
    } else {
      value = has_room ? value * 10 : Quotient(value, 10);
      exponent += has_room ? -1 : 1;
    }
  }
  for (; value < 100000000; --exponent) value *= 10;
  for (; value > 999999999; ++exponent) {
    value = Quotient(value + (value < 10000000000 ? 5 : 0), 10);
  }
  size_t digits = static_cast<size_t>(value);

  const bool plain = exponent >= -4 && exponent < 9;
  int before_point = plain ? exponent + 1 : 1;
  if (before_point <= 0) *this << "0.";
  for (int zeros = before_point; zeros < 0; ++zeros) Put('0');
  for (size_t unit = 100000000; digits != 0 || before_point > 0; unit = Divided(unit, 10)) {
    const size_t digit = Divided(digits, unit);
    Put(static_cast<char>('0' + digit));
    digits -= digit * unit;
    if (--before_point == 0 && digits != 0) Put('.');
  }
  return plain ? *this : *this << 'e' << exponent;
}

void Console::Put(char character) { platform::Write(&character, 1); }

void Report::Put(char character) {
  if (cursor_ + 1u == sizeof(ReportRoom)) return;
  if (length_ + 1u != sizeof(ReportRoom)) ++length_;
  for (size_t i = length_ - 1u; i > cursor_; --i) text_[i] = text_[i - 1];
  text_[cursor_++] = character;
  text_[length_] = '\0';
}

Record::Record(const char* kind) : wanted_(platform::WantsRecords()) {
  if (wanted_) platform::Write("@tg ", 4);
  *this << kind << ' ';
}

Record::~Record() {
  const uint32_t crc = ~crc_;
  *this << " *" << Hex{crc, 8};
  if (wanted_) platform::Write("\n", 1);
}

void Record::Put(char character) {
  if (!wanted_) return;
  if (character == '\n') character = '\t';
  crc_ ^= static_cast<uint8_t>(character);
  for (int bit = 0; bit < 8; ++bit) crc_ = (crc_ >> 1) ^ ((crc_ & 1) != 0 ? 0xEDB88320 : 0);
  platform::Write(&character, 1);
}

}  // namespace testgen
