# The parts of testgen_add_suite() for machines with no operating system. They read its variables.

# The suite as objects that a project links into its own firmware.
function(_testgen_for_own_main)
  _testgen_first(bytes "${arg_WORKSPACE_BYTES}" 16384)
  _testgen_add_code(bare/own_main.cpp bare/pool.cpp)
  _testgen_use_small_runner()
  # By the stamp, `testgen report` tells this suite's log from another's.
  file(READ "${folder}/manifest.json" head LIMIT 1024)
  set(stamp 0)
  if(head MATCHES "\"vectors_stamp\": *\"([0-9a-f]+)\"")
    set(stamp ${CMAKE_MATCH_1})
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/manifest.json")
  target_compile_definitions(${target} PRIVATE
    TESTGEN_WORKSPACE_BYTES=${bytes} TESTGEN_SUITE_STAMP=0x${stamp}u)
  target_include_directories(${target} INTERFACE "${harness}/core")
endfunction()

function(_testgen_for_image)
  include("${harness}/cmake/LoadTarget.cmake")
  set(arch arch/${testgen_target_architecture})
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  file(CONFIGURE OUTPUT "${stem}_include/testgen_target.h" CONTENT "@testgen_target_header@" @ONLY)
  target_include_directories(${target} PRIVATE "${stem}_include" "${harness}/${arch}")
  target_compile_definitions(${target} PRIVATE TESTGEN_TEST_TABLE)
  target_compile_options(${target} PRIVATE
    -ffunction-sections -fdata-sections ${testgen_arch_harness_flags} ${testgen_target_flags})
  list(TRANSFORM testgen_arch_sources PREPEND ${arch}/)
  _testgen_add_code(bare/console.cpp bare/endings.cpp bare/main.cpp bare/pool.cpp
    ${testgen_arch_sources})

  if(testgen_target_startup)
    target_sources(${target} PRIVATE ${testgen_target_startup})
    target_compile_definitions(${target} PRIVATE TESTGEN_OWN_STARTUP)
  else()
    _testgen_add_code(${arch}/startup.cpp)
    # In any build type, since a watchdog's unlock writes must come within a few cycles.
    set_property(SOURCE "${harness}/${arch}/startup.cpp" APPEND PROPERTY COMPILE_OPTIONS -Os)
    target_link_options(${target} PRIVATE -nostartfiles)
  endif()
  set(script "${testgen_target_linker_script}")
  if(script)
    target_compile_definitions(${target} PRIVATE
      TESTGEN_OWN_LINKER_SCRIPT TESTGEN_WORKSPACE_BYTES=${testgen_target_workspace_size})
  else()
    set(script "${stem}.ld")
    _testgen_note_probed("${harness}/${arch}/image.ld.in")
    configure_file("${harness}/${arch}/image.ld.in" "${script}" @ONLY)
  endif()
  target_link_options(${target} PRIVATE "-T${script}" -Wl,--gc-sections
    ${testgen_target_flags} ${testgen_target_link_flags})
  if(NOT testgen_arch_has_cxx_library AND (testgen_suite_standalone OR TESTGEN_RUNNER STREQUAL "gtest"))
    include(CheckIncludeFileCXX)
    check_include_file_cxx(cstdint TESTGEN_HAS_CXX_LIBRARY)
    if(NOT TESTGEN_HAS_CXX_LIBRARY)
      _testgen_refuse("GoogleTest and standalone suites need a C++ library, and this target's \
toolchain has none. Use the small runner, and write the suite without --standalone.")
    endif()
  elseif(testgen_suite_standalone)
    target_link_options(${target} PRIVATE -Wl,-u,_printf_float)
  endif()

  if(TESTGEN_RUNNER STREQUAL "gtest")
    _testgen_build_googletest()
  else()
    _testgen_use_small_runner()
  endif()

  # The link step becomes a script, which links as many images as the flash calls for.
  set(linker "${harness}/cmake/link_images.cmake")
  string(JOIN "\n" cases ${testgen_suite_cases})
  file(CONFIGURE OUTPUT "${stem}.cases" CONTENT "${cases}\n")
  set_target_properties(${target} PROPERTIES
    LINKER_LANGUAGE CXX
    LINK_DEPENDS "${script};${linker};${stem}.cases;${TESTGEN_SELECTION}")
  # Each configuration has images of its own, beside the file that stands for its executable.
  set(launcher "${CMAKE_COMMAND}" "-Dcases=${stem}.cases" "-Dselection=${TESTGEN_SELECTION}"
    -Dtimeout=${timeout} -P "${linker}" --)
  if(TESTGEN_LINKS_WITH_GCC)
    # CMake puts a linker launcher only in front of the compiler itself.
    list(JOIN launcher "\" \"" words)
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "\"${words}\"")
  else()
    set_property(TARGET ${target} PROPERTY CXX_LINKER_LAUNCHER "${launcher}")
  endif()

  if(testgen_target_launch)
    string(JOIN "\n" launch ${testgen_target_launch})
    file(CONFIGURE OUTPUT "${stem}.launch" CONTENT "@launch@\n" @ONLY)
    math(EXPR timeout "3 * ${timeout}")
    _testgen_add_tests(3000
      "${CMAKE_COMMAND}" "-Dimages=$<TARGET_FILE:${target}>" "-Dlaunch=${stem}.launch"
      -Dtest=<test> -P "${harness}/cmake/launch_case.cmake")
  endif()
endfunction()

function(_testgen_build_googletest)
  _testgen_first(source "${TESTGEN_GTEST_SOURCE}" "$ENV{TESTGEN_GTEST_SOURCE}" /usr/src/googletest)
  set(source "${source}/googletest")
  if(NOT EXISTS "${source}/src/gtest-all.cc")
    _testgen_fail("GoogleTest's sources are not in ${source}. Install them (Debian: \
googletest), set TESTGEN_GTEST_SOURCE, or use the small runner.")
  endif()
  _testgen_use_googletest()
  target_sources(${target} PRIVATE "${source}/src/gtest-all.cc")
  set_property(SOURCE "${source}/src/gtest-all.cc" PROPERTY COMPILE_OPTIONS -Os -w)
  target_include_directories(${target} SYSTEM PRIVATE "${source}/include" "${source}")
  target_compile_definitions(${target} PRIVATE GTEST_HAS_POSIX_RE=0 PATH_MAX=256)
endfunction()
