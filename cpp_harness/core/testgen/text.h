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
using ReportRoom = char[448];

class Report : public Text {
 public:
  explicit Report(ReportRoom& room) : text_(room) { Clear(); }

  const char* c_str() const { return text_; }
  void Clear() { text_[cursor_ = length_ = 0] = '\0'; }

  // Where the text that follows goes.
  void InsertAtStart() { cursor_ = 0; }
  void InsertAtEnd() { cursor_ = length_; }

 private:
  void Put(char character) override;

  char* text_;
  uint16_t length_, cursor_;
};

// A report with room of its own.
class Message final : public Report {
 public:
  Message() : Report(room_) {}
  Message(const Message&) = delete;

 private:
  ReportRoom room_;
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
