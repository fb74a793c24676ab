#include "testgen/text.h"

#include <float.h>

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
    digits[count++] = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  while (count > 0) Put(digits[--count]);
  return *this;
}

Text& Text::operator<<(long long number) {
  const unsigned long long bits = static_cast<unsigned long long>(number);
  return number < 0 ? *this << '-' << (0 - bits) : *this << bits;
}

// Nine digits, which tell any two float32 values apart.
Text& Text::operator<<(double number) {
  if (number < 0) return *this << '-' << -number;
  if (number == 0) return *this << '0';
  if (!(number <= DBL_MAX)) return *this << (number > 0 ? "inf" : "nan");
  int exponent = 8;
  for (; number >= 999999999.5; ++exponent) number *= 0.1;
  for (; number < 99999999.5; --exponent) number *= 10;
  uint32_t digits = static_cast<uint32_t>(static_cast<int32_t>(number + 0.5));
  if (digits > 999999999) digits = 999999999;

  const bool plain = exponent >= -4 && exponent < 9;
  int before_point = plain ? exponent + 1 : 1;
  if (before_point <= 0) *this << "0.";
  for (int zeros = before_point; zeros < 0; ++zeros) Put('0');
  for (uint32_t unit = 100000000; digits != 0 || before_point > 0; unit /= 10) {
    Put(static_cast<char>('0' + digits / unit));
    digits %= unit;
    if (--before_point == 0 && digits != 0) Put('.');
  }
  return plain ? *this : *this << 'e' << exponent;
}

void Message::Put(char character) {
  if (length_ + 1 == sizeof(text_)) return;
  text_[length_++] = character;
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
