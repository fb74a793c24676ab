// Most of the core as one file, which compiles in half the time of its parts.
// buffers.cpp and call.cpp stay apart: their code is part of the costs in users' stored baselines.
#include "../core/check.cpp"
#include "../core/experiments.cpp"
#include "../core/layout.cpp"
#include "../core/operands.cpp"
#include "../core/outcome.cpp"
#include "../core/text.cpp"
#include "../core/trial.cpp"
