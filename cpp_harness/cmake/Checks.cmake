# The code that watches a kernel and judges its output. It reads testgen_add_suite()'s variables.

function(_testgen_add_checks)
  _testgen_add_code(core/call.cpp core/compare.cpp)
  if(NOT "${TESTGEN_READ_SLACK}" STREQUAL "")
    target_compile_definitions(${target} PRIVATE TESTGEN_READ_SLACK=${TESTGEN_READ_SLACK})
  elseif(runtime_helium_read_slack)
    target_compile_definitions(${target} PRIVATE
      TESTGEN_HELIUM_READ_SLACK=${runtime_helium_read_slack})
  endif()
  if(TESTGEN_ALIGNMENT)
    target_compile_definitions(${target} PRIVATE TESTGEN_ALIGNMENT=${TESTGEN_ALIGNMENT})
  endif()
  if(testgen_suite_has_float16)
    target_compile_definitions(${target} PRIVATE TESTGEN_HAS_FLOAT16)
  endif()
  if(NOT "${TESTGEN_TOLERANCE}" STREQUAL "")
    set_property(SOURCE "${harness}/core/compare.cpp" "${harness}/bare/own_main.cpp"
      PROPERTY COMPILE_DEFINITIONS TESTGEN_TOLERANCE=${TESTGEN_TOLERANCE})
  endif()
endfunction()

# For firmware. The host has the same files in arch/host/one_unit.cpp.
function(_testgen_add_core_files)
  _testgen_add_code(core/buffers.cpp core/check.cpp core/experiments.cpp core/layout.cpp
    core/operands.cpp core/outcome.cpp core/text.cpp core/trial.cpp)
endfunction()

function(_testgen_add_host_platform)
  _testgen_add_code(arch/host/one_unit.cpp arch/host/signals.cpp)
  if(TESTGEN_SANITIZE)
    _testgen_add_code(arch/host/sanitizers.cpp)
    target_compile_definitions(${target} PRIVATE TESTGEN_HAS_SANITIZER)
  endif()
endfunction()
