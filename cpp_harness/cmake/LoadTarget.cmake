# Reads the target that TESTGEN_TARGET names: a built-in one, or a file from `testgen harness --target`.
include("${CMAKE_CURRENT_LIST_DIR}/Fail.cmake")
# A file that was saved before there were other choices sets neither.
set(testgen_target_architecture cortex_m)
set(testgen_target_compiler gcc)
if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/../targets/${TESTGEN_TARGET}.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/../targets/${TESTGEN_TARGET}.cmake")
elseif(IS_ABSOLUTE "${TESTGEN_TARGET}" AND EXISTS "${TESTGEN_TARGET}")
  include("${TESTGEN_TARGET}")
else()
  _testgen_fail("Set TESTGEN_TARGET to a name in the harness's targets folder, or to \
the absolute path of a target's .cmake file. It is '${TESTGEN_TARGET}'.")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/../arch/${testgen_target_architecture}/arch.cmake")
