# The code that watches a kernel and judges its output. It reads testgen_add_suite()'s variables.

function(_testgen_add_checks)
  _testgen_add_code(core/buffers.cpp core/check.cpp core/compare.cpp core/text.cpp)
  if(NOT "${TESTGEN_TOLERANCE}" STREQUAL "")
    set_property(SOURCE "${harness}/core/compare.cpp"
      PROPERTY COMPILE_DEFINITIONS TESTGEN_TOLERANCE=${TESTGEN_TOLERANCE})
  endif()
endfunction()

function(_testgen_add_host_platform)
  _testgen_add_code(host/main.cpp host/platform.cpp core/unwatched.cpp)
endfunction()
