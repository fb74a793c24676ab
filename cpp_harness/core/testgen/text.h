// Text output without printf or a heap, which small chips cannot afford.
#ifndef TESTGEN_TEXT_H_
#define TESTGEN_TEXT_H_

#include <stddef.h>
#include <stdint.h>

namespace testgen {

struct Hex {
  uint32_t value;
  int digits;
};

class Text {
 public:
  Text& operator<<(char character) {
    Put(character);
    return *this;
  }
  Text& operator<<(const char* text);
  Text& operator<<(Hex number);
  Text& operator<<(float number);
  Text& operator<<(double number) { return *this << static_cast<float>(number); }
  Text& operator<<(long long number);
  Text& operator<<(unsigned long long number);
  Text& operator<<(int number) { return *this << static_cast<long long>(number); }
  Text& operator<<(long number) { return *this << static_cast<long long>(number); }
  Text& operator<<(unsigned number) { return *this << static_cast<long long>(number); }
  Text& operator<<(unsigned long number) {
    return *this << static_cast<unsigned long long>(number);
  }

 protected:
  ~Text() = default;

 private:
  virtual void Put(char character) = 0;
};

class Console final : public Text {
  void Put(char character) override;
};

// Room for a dozen short lines. More is dropped.
class Message final : public Text {
 public:
  const char* c_str() const { return text_; }
  void Clear() { text_[length_ = 0] = '\0'; }

 private:
  void Put(char character) override;

  char text_[448] = "";
  size_t length_ = 0;
};

// One line for `testgen run`, written only if it listens: "@tg <words> *<CRC-32 of the words>".
class Record final : public Text {
 public:
  explicit Record(const char* kind);
  ~Record();

 private:
  void Put(char character) override;

  bool wanted_;
  uint32_t crc_ = 0xFFFFFFFF;
};

}  // namespace testgen

#endif  // TESTGEN_TEXT_H_
