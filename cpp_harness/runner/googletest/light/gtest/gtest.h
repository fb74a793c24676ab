// Generated tests use nothing of GoogleTest but TEST(), and its header and that macro take seconds
// to compile in every file. With this header in its place, runner.cpp registers the tests instead.
#include "testgen/registry.h"

#define TEST TESTGEN_TEST
