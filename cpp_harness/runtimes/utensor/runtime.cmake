set(runtime_standard cxx_std_11)
set(runtime_root_variables TESTGEN_UTENSOR_ROOT)
set(runtime_header uTensor.h)
set(runtime_include_folders include src)
# Its Transpose.hpp includes headers by their bare names.
foreach(parent include src)
  list(APPEND runtime_include_folders ${parent}/uTensor/core)
endforeach()
set(runtime_library_names utensor utensor_core)
