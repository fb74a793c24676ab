# The GNU Arm toolchain, set up for the CPU of TESTGEN_TARGET.
include("${CMAKE_CURRENT_LIST_DIR}/LoadTarget.cmake")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TESTGEN_TARGET)

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_ASM_COMPILER arm-none-eabi-gcc)

list(JOIN testgen_target_cpu_flags " " testgen_flags)
set(CMAKE_ASM_FLAGS_INIT "${testgen_flags}")
set(CMAKE_C_FLAGS_INIT "${testgen_flags} -ffunction-sections -fdata-sections")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fno-exceptions -fno-threadsafe-statics")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--specs=nano.specs")

foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
