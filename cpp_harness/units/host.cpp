// The host counts no costs, so more of its harness can be one file.
// signals.cpp stays apart: coverage wraps two of its functions, which works only between files.
#include "../arch/host/clock.cpp"
#include "../arch/host/main.cpp"
#include "../arch/host/memory.cpp"
#include "../arch/host/platform.cpp"
#include "../core/buffers.cpp"
#include "core.cpp"
