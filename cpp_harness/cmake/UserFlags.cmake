# Takes the user's defines, flags and libraries to where they belong, and nowhere else.
# It reads testgen_add_suite()'s variables.
#
# `testgen run` gives its flags in response files, whose text neither CMake nor a shell can change:
# TESTGEN_DEFINES_FILE and TESTGEN_LINK_FLAGS_FILE, with the defined names in TESTGEN_MACRO_NAMES.

# Suites can share a source file, so each target holds its own options and the file refers to them.
function(_testgen_add_options property options)
  set_property(TARGET ${target} PROPERTY ${property} "${options}")
  set(reference "$<GENEX_EVAL:$<TARGET_PROPERTY:${property}>>")
  foreach(source IN LISTS ARGN)
    get_property(present SOURCE "${source}" PROPERTY COMPILE_OPTIONS)
    if(NOT reference IN_LIST present)
      set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS "${reference}")
    endif()
  endforeach()
endfunction()

# As options, because CMake drops a definition that has parameters or a #.
function(_testgen_give_defines)
  set(options "")
  if(TESTGEN_DEFINES_FILE)
    set(options "@${TESTGEN_DEFINES_FILE}")
  endif()
  if(NOT "${TESTGEN_DEFINES}" STREQUAL "")
    string(REGEX REPLACE "(^|;)-D" "\\1" defines "${TESTGEN_DEFINES}")
    set_property(TARGET ${target} PROPERTY TESTGEN_DEFINES "${defines}")
    set(defines "$<FILTER:$<GENEX_EVAL:$<TARGET_PROPERTY:TESTGEN_DEFINES>>,INCLUDE,.>")
    string(APPEND options ";$<$<NOT:$<STREQUAL:${defines},>>:-D$<JOIN:${defines},;-D>>")
  endif()
  _testgen_add_options(TESTGEN_DEFINE_OPTIONS "${options}" ${ARGN})
endfunction()

function(_testgen_give_kernel_flags)
  _testgen_give_defines(${ARGN})
  _testgen_add_options(TESTGEN_KERNEL_OPTIONS "${TESTGEN_KERNEL_FLAGS}" ${ARGN})
endfunction()

# A standalone file includes both the runtime and GoogleTest. This includes GoogleTest first, with
# the user's macros put aside, but for those that configure GoogleTest or the standard library.
function(_testgen_shield_googletest)
  set(hide "")
  set(restore "")
  foreach(define IN LISTS TESTGEN_DEFINES TESTGEN_MACRO_NAMES)
    if(NOT define MATCHES "^(-D)?GTEST_" AND define MATCHES "^(-D)?([A-Za-z][A-Za-z0-9_]*)")
      string(APPEND hide "#pragma push_macro(\"${CMAKE_MATCH_2}\")\n#undef ${CMAKE_MATCH_2}\n")
      string(APPEND restore "#pragma pop_macro(\"${CMAKE_MATCH_2}\")\n")
    endif()
  endforeach()
  if(hide)
    set(header "${CMAKE_CURRENT_BINARY_DIR}/${target}_googletest.h")
    file(CONFIGURE OUTPUT "${header}" CONTENT "${hide}#include \"gtest/gtest.h\"\n${restore}")
    _testgen_add_options(TESTGEN_SHIELD_OPTIONS "-include;${header}" ${ARGN})
  endif()
endfunction()

function(_testgen_link_libraries)
  set(libraries ${TESTGEN_LINK_FLAGS} ${TESTGEN_LIBRARIES} ${runtime_libraries})
  # Of the kernel's flags, these need a library or a plug-in.
  set(shared_flags ${TESTGEN_KERNEL_FLAGS})
  list(FILTER shared_flags INCLUDE REGEX
    "^(--coverage|-pg|-pthread|-f(no-)?(lto|sanitize|openmp|profile).*)$")
  target_link_libraries(${target} PRIVATE ${shared_flags} ${arg_RUNTIME_TARGET})

  # The linker searches a group until it has all that it needs, so any of them may need any other.
  set(open -Wl,--start-group)
  set(close -Wl,--end-group)
  if(APPLE OR arg_OWN_MAIN OR NOT CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$"
      OR libraries MATCHES "--start-group")
    set(open -L.)
    set(close "")
  endif()
  if(TESTGEN_LINK_FLAGS_FILE)
    # CMake passes an item on as it is only if that starts with a dash.
    target_link_libraries(${target} PRIVATE "${open} @${TESTGEN_LINK_FLAGS_FILE}" ${libraries} ${close})
  elseif(libraries AND close)
    target_link_libraries(${target} PRIVATE ${open} ${libraries} ${close})
  else()
    target_link_libraries(${target} PRIVATE ${libraries})
  endif()
endfunction()

function(_testgen_add_sanitizers)
  string(REPLACE "," ";" chosen "${TESTGEN_SANITIZE}")
  if(NOT chosen MATCHES "^(address|undefined)(;address|;undefined)*$")
    set(chosen address undefined)
  endif()
  list(JOIN chosen "," names)
  set(options -fsanitize=${names} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(${target} PRIVATE ${options})
  target_link_options(${target} PRIVATE ${options})
  if("address" IN_LIST chosen)
    target_compile_definitions(${target} PRIVATE TESTGEN_SANITIZE)
  endif()
endfunction()
