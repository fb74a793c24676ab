/* A user's firmware for mps2-an386, which resets itself after a fault. */
#include <stdlib.h>

#include "testgen/own_main.h"

#define REGISTER(address) (*(volatile uint32_t*)(address))

extern void _start(void);

static void send(const char* text, size_t length) {
  for (size_t i = 0; i < length; ++i) {
    while (REGISTER(0x40004004) & 1) continue;
    REGISTER(0x40004000) = (uint8_t)text[i];
  }
}

static uint32_t cycles(void) { return REGISTER(0x40028018); }

static void Reset(void) {
  REGISTER(0xE000ED88) |= 0xF << 20; /* The FPU */
  _start();
}

static void Fault(void) {
  send("panic: hard fault\n", 18);
  REGISTER(0xE000ED0C) = 0x05FA0004;
  for (;;) continue;
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    (void (*)(void))0x20080000, Reset, Fault, Fault};

int main(void) {
  const testgen_device device = {send, cycles, (testgen_progress*)0x20100000};
  REGISTER(0x40004010) = 16;
  REGISTER(0x40004008) = 1;
  send("boot\n", 5);
  exit(testgen_run_on(&device));
}
