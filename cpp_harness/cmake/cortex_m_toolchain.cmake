# Another name for toolchain.cmake, which projects have in their presets.
include("${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake")
