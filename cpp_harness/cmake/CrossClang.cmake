# The part of toolchain.cmake for Clang. Clang has no C library or linker of its own for these
# machines, so it compiles against GCC's headers, and GCC links.
if(testgen_target_compiler STREQUAL "clang")
  # The same search as in testgen/run/tools.py.
  find_program(TESTGEN_CLANG NAMES clang-22 clang-21 clang-20 clang-19 clang REQUIRED)
else()
  find_program(TESTGEN_CLANG NAMES "${testgen_target_compiler}" REQUIRED)
endif()
set(CMAKE_C_COMPILER "${TESTGEN_CLANG}")
set(CMAKE_CXX_COMPILER "${TESTGEN_CLANG}")
foreach(language C CXX ASM)
  set(CMAKE_${language}_COMPILER_TARGET ${testgen_arch_clang_triple})
endforeach()
string(REGEX REPLACE "gcc$" "" testgen_prefix ${testgen_arch_gcc})
foreach(tool addr2line ar nm objcopy objdump ranlib)
  string(TOUPPER CMAKE_${tool} variable)
  find_program(${variable} ${testgen_prefix}${tool} REQUIRED)
endforeach()
find_program(CMAKE_LINKER ${testgen_prefix}ld REQUIRED)

set(testgen_gcc_flags
  ${testgen_target_cpu_flags} ${testgen_arch_gcc_flags} ${testgen_target_library_flags})
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C ${testgen_arch_gxx} ${testgen_gcc_flags}
    -E -Wp,-v -x c++ "${CMAKE_CURRENT_LIST_DIR}/../core/testgen/crc32.h"
  OUTPUT_QUIET ERROR_VARIABLE testgen_search)
string(REGEX MATCHALL "\n /[^\n]+" testgen_folders "${testgen_search}")
list(TRANSFORM testgen_folders STRIP)
# Clang has its own intrinsics, stddef.h and the like.
list(FILTER testgen_folders EXCLUDE REGEX "/lib/gcc/[^/]+/[^/]+/include(-fixed)?$")
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${testgen_folders})
list(FILTER testgen_folders EXCLUDE REGEX "/c\\+\\+/")
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${testgen_folders})

# Clang takes the FPU from the CPU unless told, and binutils 2.40 cannot link its DWARF 5 for RISC-V.
list(REMOVE_ITEM testgen_target_cpu_flags -mfpu=auto)
string(JOIN " " testgen_flags ${testgen_target_cpu_flags} ${testgen_arch_clang_flags}
  -nostdlibinc -fdebug-default-version=4)

set(TESTGEN_LINKS_WITH_GCC ON)
string(JOIN " " testgen_link ${testgen_arch_gxx} ${testgen_gcc_flags} -Wl,-z,noexecstack
  "<LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_C_LINK_EXECUTABLE "${testgen_link}")
set(CMAKE_CXX_LINK_EXECUTABLE "${testgen_link}")
