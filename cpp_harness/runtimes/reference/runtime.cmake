set(runtime_standard cxx_std_11)
