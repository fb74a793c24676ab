# Builds every suite under generated/. It needs no Python.
cmake_minimum_required(VERSION 3.21)
project(testgen LANGUAGES C CXX)
enable_testing()

include(cpp_harness/cmake/Testgen.cmake)

file(GLOB manifests CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/generated/*/manifest.json")
foreach(manifest IN LISTS manifests)
  get_filename_component(suite "${manifest}" DIRECTORY)
  testgen_add_suite("${suite}")
endforeach()
