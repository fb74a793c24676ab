/* All that a program needs beside newlib to start on an emulated Cortex-M with an FPU. */
extern void _start(void);

static void Reset(void) {
  *(volatile unsigned*)0xE000ED88 |= 0xF << 20; /* CPACR */
  _start();
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    (void (*)(void))0x80000, Reset};
