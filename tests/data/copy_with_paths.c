/* Copies bytes, on a path that depends on their number. Tests find its lines by their comments. */
#include <stddef.h>
#include <stdlib.h>

static void copy_backwards(char* to, const char* from, size_t bytes) {
  while (bytes-- > 0) to[bytes] = from[bytes]; /* backwards */
}

void copy_bytes(char* to, const char* from, size_t bytes) {
  volatile char* out = to;
  static volatile int is_set_up;
  if (!is_set_up) {
    is_set_up = 1; /* first use */
  }
  if (bytes == 1) {
    out[0] = from[0]; /* single */
    return;
  }
  if (bytes == 7777) {
    out[7] = 77; /* never */
  }
  if (bytes == 13) {
    out[1] = 13; /* before the crash */
    abort();
  }
  copy_backwards(to, from, bytes); /* usual */
#ifdef BROKEN
  if (bytes % 8 == 2) {
    out[0] = (char)(out[0] ^ 0x55); /* first bug */
  } else if (bytes % 8 == 6) {
    out[1] = (char)(out[1] ^ 0x33); /* second bug */
  }
#endif
#ifdef WRONG_IN_TWO_WAYS
  if (bytes % 8 == 3) {
    out[bytes - 1 + bytes / 16] = 127; /* both ways */
  }
#endif
#ifdef __thumb__
  out[0] = out[0]; /* thumb */
#endif
}
