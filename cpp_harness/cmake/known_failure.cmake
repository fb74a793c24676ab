# ctest's command for a case that is known to fail: cmake -P known_failure.cmake -- <its command>
#
# A failure, a crash and a hang all show as a skip. A pass is a failure if the case must fail.
cmake_minimum_required(VERSION 3.21)
set(command "")
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE ${last})
  list(APPEND command "${CMAKE_ARGV${index}}")
endforeach()
list(FIND command "--" start)
math(EXPR start "${start} + 1")
list(SUBLIST command ${start} -1 command)

execute_process(COMMAND ${command} TIMEOUT ${seconds} OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(NOT output MATCHES "\\[ RUN      \\]|\\[  SKIPPED \\]")
  message(FATAL_ERROR "The case did not start.\n${output}")
elseif(NOT output MATCHES "\\[  PASSED  \\] 1 test")
  message("${output}\n[  SKIPPED ] It is a known failure.")
elseif(expected STREQUAL "must")
  message(FATAL_ERROR "It passes now. Take it off the list of known failures.")
else()
  message("${output}")
endif()
