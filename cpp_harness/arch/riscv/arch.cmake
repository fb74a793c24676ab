set(testgen_arch_processor riscv32)
set(testgen_arch_gcc riscv64-unknown-elf-gcc)
# g++ would ask for a C++ library, which does not come with picolibc.
set(testgen_arch_gxx riscv64-unknown-elf-gcc)
set(testgen_arch_has_cxx_library OFF)
# The older specification has the CSR instructions in its base, and no library is built for _zicsr.
set(testgen_arch_gcc_flags -misa-spec=2.2 --specs=picolibc.specs)
set(testgen_arch_link_flags "")
set(testgen_arch_clang_triple riscv32-unknown-elf)
set(testgen_arch_clang_flags "")
# Else the unoptimized call of an adapter would restore s0, and hide that a kernel lost it.
set(testgen_arch_harness_flags -fomit-frame-pointer)
set(testgen_arch_sources clock.cpp pmp.cpp semihosting.cpp syscalls.cpp trap.cpp)
