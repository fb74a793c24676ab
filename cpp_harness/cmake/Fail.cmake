# Stops with a reason of testgen's own. `testgen run` names a file to be told it in.
function(_testgen_fail reason)
  if(DEFINED ENV{TESTGEN_FAILURE_FILE})
    file(WRITE "$ENV{TESTGEN_FAILURE_FILE}" "${reason}")
  endif()
  message(FATAL_ERROR "testgen: ${reason}")
endfunction()
