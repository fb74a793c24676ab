# A suite's ctest tests. These functions read testgen_add_suite()'s variables.

# Gives each case a ctest test. <test> in the command stands for its GoogleTest name.
function(_testgen_add_tests operations_a_second)
  if(TESTGEN_RECORDS)
    return()
  endif()
  # The user's own values could drop, repeat or recolour the test.
  set(environment TOTAL_SHARDS=1 SHARD_INDEX=0 REPEAT=1 LIST_TESTS=0 COLOR=no BRIEF=0 FLAGFILE=)
  list(TRANSFORM environment PREPEND GTEST_)
  # The allowance for a case's size is given for the usual timeout of 10 s, and scales with it.
  _testgen_first(scale "${TESTGEN_TIMEOUT}" 10)
  _testgen_read_known_failures()
  foreach(entry IN LISTS testgen_suite_cases)
    string(REGEX MATCH "^([^.]+\\.([^:]+)):[0-9]+:([0-9]+)" _ "${entry}")
    set(test "${name}.${CMAKE_MATCH_2}")
    math(EXPR seconds "${timeout} + ${CMAKE_MATCH_3} * ${scale} / 10 / ${operations_a_second}")
    string(REPLACE "<test>" "${CMAKE_MATCH_1}" command "${ARGN}")
    if(DEFINED known_${CMAKE_MATCH_2})
      list(PREPEND command "${CMAKE_COMMAND}" -Dexpected=${known_${CMAKE_MATCH_2}}
        -Dseconds=${seconds} -P "${harness}/cmake/known_failure.cmake" --)
      math(EXPR seconds "${seconds} + 10")
    endif()
    add_test(NAME "${test}" COMMAND ${command})
    # An exit status of 0 proves nothing: a kernel may call exit(), or the filter match no test.
    set_tests_properties("${test}" PROPERTIES TIMEOUT ${seconds} ENVIRONMENT "${environment}"
      PASS_REGULAR_EXPRESSION "\\[  PASSED  \\] 1 test"
      SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
  endforeach()
endfunction()

function(_testgen_skip_suite reason)
  if(TESTGEN_RECORDS OR arg_OWN_MAIN)
    _testgen_refuse("${reason}")
  endif()
  message(STATUS "testgen: ${name} is skipped. ${reason}")
  _testgen_add_tests(100000 "${CMAKE_COMMAND}" -E echo "[  SKIPPED ] ${reason}")
endfunction()

# Sets known_<case> to "must" if the case must fail, and to "may" if it may.
macro(_testgen_read_known_failures)
  _testgen_first(file "${arg_KNOWN_FAILURES}" "${TESTGEN_KNOWN_FAILURES}")
  if(file)
    get_filename_component(file "${file}" ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    find_program(TESTGEN_PROGRAM testgen)
    if(NOT TESTGEN_PROGRAM)
      _testgen_fail("Known failures need the testgen command. Install it, or set TESTGEN_PROGRAM.")
    endif()
    _testgen_first(place "${TESTGEN_TARGET}" host)
    get_filename_component(place "${place}" NAME_WLE)
    execute_process(
      COMMAND "${TESTGEN_PROGRAM}" known-failures "${file}" "${folder}" --target "${place}"
      OUTPUT_VARIABLE listing ERROR_VARIABLE complaint RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      _testgen_fail("${complaint}")
    endif()
    string(REGEX MATCHALL "[^\r\n]+" lines "${listing}")
    foreach(line IN LISTS lines)
      string(REGEX MATCH "^([a-z]+) fail: (.+)" _ "${line}")
      set(known_${CMAKE_MATCH_2} ${CMAKE_MATCH_1})
    endforeach()
  endif()
endmacro()
