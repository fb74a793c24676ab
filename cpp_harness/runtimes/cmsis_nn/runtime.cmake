set(runtime_standard cxx_std_11)
set(runtime_root_variables TESTGEN_CMSIS_NN_ROOT)
set(runtime_header arm_nnfunctions.h)
set(runtime_include_folders Include include include/Include)
set(runtime_library_names cmsis-nn)
# Its Helium loops load one vector ahead.
set(runtime_helium_read_slack 16)
