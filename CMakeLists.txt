cmake_minimum_required(VERSION 3.18...3.30)
project(matchyard LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Each folder of native/ with a module.cpp becomes the module matchyard.kernels.<folder>.
file(GLOB modules CONFIGURE_DEPENDS native/*/module.cpp)
foreach(module ${modules})
  get_filename_component(folder ${module} DIRECTORY)
  get_filename_component(kernel ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  nanobind_add_module(${kernel} NOMINSIZE ${sources})
  target_include_directories(${kernel} PRIVATE native)
  # No fused multiply-add: a seed must give the same search on ARM and on x86.
  target_compile_options(${kernel} PRIVATE -Wall -Wextra -ffp-contract=off)
  target_link_libraries(${kernel} PRIVATE Threads::Threads)
  install(TARGETS ${kernel} LIBRARY DESTINATION matchyard/kernels)
endforeach()

# For `matchyard examples`.
install(DIRECTORY examples DESTINATION matchyard PATTERN results.sqlite* EXCLUDE PATTERN __pycache__ EXCLUDE)
