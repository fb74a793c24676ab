// Most of the host's harness as one file, which compiles in half the time of its parts.
// signals.cpp stays apart: coverage wraps two of its functions, which works only between files.
#include "../../core/buffers.cpp"
#include "../../core/check.cpp"
#include "../../core/experiments.cpp"
#include "../../core/layout.cpp"
#include "../../core/operands.cpp"
#include "../../core/outcome.cpp"
#include "../../core/text.cpp"
#include "../../core/trial.cpp"
#include "clock.cpp"
#include "main.cpp"
#include "memory.cpp"
#include "platform.cpp"
