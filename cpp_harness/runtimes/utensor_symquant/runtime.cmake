include("${CMAKE_CURRENT_LIST_DIR}/../utensor/runtime.cmake")
list(PREPEND runtime_root_variables TESTGEN_UTENSOR_SYMQUANT_ROOT)
