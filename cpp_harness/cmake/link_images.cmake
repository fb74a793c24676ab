# Stands in for a suite's link step: cmake -Dcases=... -P link_images.cmake -- <link command>
#
# An image holds the tests in its table, and the linker drops the others. The linker's own overflow
# figure says how many to leave for the next image, so this works with any linker script.
#
# Writes <output>.images, with lines "image <number> <id> <test>..." and "skip <test> <reason>".
cmake_minimum_required(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/Fail.cmake")
set(ENV{LC_ALL} C)

set(link "")
set(state before)
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE ${last})
  set(word "${CMAKE_ARGV${index}}")
  if(state STREQUAL "before")
    if(word STREQUAL "--")
      set(state command)
    endif()
  elseif(state STREQUAL "output")
    set(output "${word}")
    set(state command)
  elseif(word STREQUAL "-o")
    set(state output)
  else()
    list(APPEND link "${word}")
  endif()
endforeach()

get_filename_component(stem "${output}" ABSOLUTE)

# `testgen run` chooses the cases in a file: a line with the timeout, then a line for each.
file(STRINGS "${cases}" waiting)
if(selection)
  file(STRINGS "${selection}" waiting)
  list(POP_FRONT waiting timeout)
endif()

# Sets `overflow` to the bytes by which these tests miss the flash, or to 0 once it is linked.
function(link_image number id)
  set(symbols ${ARGN})
  list(TRANSFORM symbols REPLACE "^(.*)\\.(.*)$" "testgen_test_\\1_\\2")
  list(JOIN symbols ", " declared)
  list(JOIN symbols ", &" listed)
  file(WRITE "${stem}_${number}.cpp" "namespace testgen { struct Test; }
extern \"C\" {
extern const testgen::Test ${declared};
extern const testgen::Test* const testgen_image_tests[] = {&${listed}, nullptr};
extern const char testgen_image_id[] = \"${id}\";
extern const unsigned long testgen_image_timeout = ${timeout};
}
")
  execute_process(COMMAND ${link} "${stem}_${number}.cpp" -o "${stem}_${number}.elf"
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  set(overflow 0 PARENT_SCOPE)
  if(NOT failed)
    return()
  elseif(log MATCHES "region `[^']*([Rr][Aa][Mm]|DTCM)[^']*' overflowed by ([0-9]+)")
    _testgen_fail("The stack and the static data of the runtime or kernel need \
${CMAKE_MATCH_2} bytes more RAM than the target has. Use a larger target, or a smaller stack_size.")
  elseif(NOT log MATCHES "undefined reference" AND log MATCHES "overflowed by ([0-9]+)")
    set(overflow ${CMAKE_MATCH_1} PARENT_SCOPE)
  else()
    message("${log}")
    message(FATAL_ERROR "Linking failed.")
  endif()
endfunction()

file(REMOVE "${stem}.images")
set(listing "")
set(number 1)
set(capacity 4294967295)
set(bytes_waiting 0)
foreach(entry IN LISTS waiting)
  string(REGEX MATCH ":([0-9]+)" _ "${entry}")
  math(EXPR bytes_waiting "${bytes_waiting} + ${CMAKE_MATCH_1}")
endforeach()
while(waiting)
  # Equal shares take no more images than full ones, and end sooner where they run side by side.
  math(EXPR share "${bytes_waiting} / (${bytes_waiting} / ${capacity} + 1)")
  set(tests "")
  set(bytes 0)
  foreach(entry IN LISTS waiting)
    string(REGEX MATCH "^([^:]+):([0-9]+)" _ "${entry}")
    math(EXPR with_it "${bytes} + ${CMAKE_MATCH_2}")
    if(tests AND (with_it GREATER capacity OR bytes GREATER share))
      break()
    endif()
    list(APPEND tests ${CMAKE_MATCH_1})
    set(bytes ${with_it})
  endforeach()
  list(LENGTH tests count)

  # A new id for every link, so that an old image's output cannot pass for this one's.
  set(id "")
  if(selection)
    string(RANDOM LENGTH 8 id)
  endif()
  link_image(${number} "${id}" ${tests})

  if(overflow EQUAL 0)
    list(JOIN tests " " names)
    string(APPEND listing "image ${number} id=${id} ${names}\n")
    math(EXPR number "${number} + 1")
  elseif(count GREATER 1)
    # The sizes are estimates, so keep a margin, and never cut too deep on their word alone.
    math(EXPR capacity "(${bytes} - ${overflow}) * 97 / 100")
    math(EXPR least "${bytes} / 16")
    if(capacity LESS least)
      set(capacity ${least})
    endif()
    continue()
  elseif(overflow GREATER bytes)
    _testgen_fail("The runtime and the test runner do not fit the target's flash: \
with one case of ${bytes} bytes they are ${overflow} bytes over. Use a larger target.")
  else()
    math(EXPR free "${bytes} - ${overflow}")
    string(APPEND listing
      "skip ${tests} It needs about ${bytes} bytes of flash, and about ${free} are free.\n")
  endif()
  math(EXPR bytes_waiting "${bytes_waiting} - ${bytes}")
  list(APPEND waiting end)
  list(SUBLIST waiting ${count} -1 waiting)
  list(POP_BACK waiting)
endwhile()

file(WRITE "${stem}.images" "${listing}")
file(TOUCH "${output}")
