# The examples and tests, built as a user's project would be: against an installed proxfit.
cmake_minimum_required(VERSION 3.21)
project(proxfit_consumer C CXX)

find_package(proxfit 0.1 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(MPI REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
# An imported target's headers would otherwise be exempt from the warnings.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -pedantic -Werror)

function(program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} proxfit::proxfit m ${ARGN})
endfunction()

program(example_fit examples/fit.c)
program(example_own_loop examples/own_loop.c)
program(example_eigen examples/eigen.cpp Eigen3::Eigen)
program(example_mpi examples/mpi.c MPI::MPI_C)
program(eigen tests/eigen.cpp Eigen3::Eigen)

# Compiles the sources once, and links them with each of the libraries.
function(programs name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;LIBRARIES;OPTIONS")
  add_library(${name} OBJECT ${given_SOURCES})
  target_link_libraries(${name} PRIVATE proxfit::proxfit)
  foreach(library IN LISTS given_LIBRARIES)
    add_executable(${name}_${library} $<TARGET_OBJECTS:${name}>)
    target_link_libraries(${name}_${library} proxfit::${library} Threads::Threads m ${given_OPTIONS})
  endforeach()
endfunction()

foreach(name models options selection files sharing exports)
  programs(${name} SOURCES tests/${name}.c LIBRARIES proxfit static)
endforeach()
foreach(name composite multi_label comparison budgets refits kernels)
  programs(${name} SOURCES tests/${name}.c LIBRARIES proxfit no_std)
endforeach()
programs(wrapper SOURCES tests/wrapper.cpp LIBRARIES proxfit static)
programs(small_models SOURCES tests/small_models.cpp LIBRARIES proxfit)
programs(held_out SOURCES tests/held_out.cpp LIBRARIES proxfit)
programs(threads SOURCES tests/threads.c LIBRARIES static
  OPTIONS -Wl,--wrap=pthread_create,--wrap=pthread_join)
programs(released SOURCES tests/released.c LIBRARIES proxfit static)
target_include_directories(released BEFORE PRIVATE tests/release-0.1.0)
programs(bad_input SOURCES tests/bad_input.cpp tests/allocator.c LIBRARIES static no_std
  OPTIONS -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=free)
