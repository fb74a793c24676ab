#include "testgen/registry.h"

int main(int argc, char** argv) { return testgen::RunTests(argc, argv); }
