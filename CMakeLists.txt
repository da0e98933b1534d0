# Builds the C libraries with cargo, and installs them with their headers. See docs/c.md.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(proxfit VERSION ${version} LANGUAGES C)

option(PROXFIT_NO_STD "Also build the static library without Rust's standard library" OFF)
option(PROXFIT_MPI "Also build the program proxfit-mpi, which needs MPI" OFF)
option(PROXFIT_INSTALL "Install proxfit" ${PROJECT_IS_TOP_LEVEL})
set(PROXFIT_CARGO_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(PROXFIT_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

find_program(PROXFIT_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT PROXFIT_CARGO)
  message(FATAL_ERROR "Building proxfit needs cargo: install Rust, or set PROXFIT_CARGO")
endif()
if(NOT UNIX OR CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "This build is for a Unix host; elsewhere, run cargo build -p proxfit-c")
endif()

set(stage "${PROJECT_BINARY_DIR}/lib")
set(shared_link libproxfit${CMAKE_SHARED_LIBRARY_SUFFIX})
set(shared_file ${shared_link}.0)
if(APPLE)
  set(shared_file libproxfit.0.dylib)
endif()
set(system_libraries pthread ${CMAKE_DL_LIBS} m)

# Cargo knows what is stale, so it runs in every build; an unchanged library relinks nothing.
set(cargo_arguments --locked --package proxfit-c --target-dir "${PROXFIT_CARGO_TARGET_DIR}")
string(REGEX REPLACE "^dev$" debug folder ${PROXFIT_CARGO_PROFILE})
set(built "${PROXFIT_CARGO_TARGET_DIR}/${folder}")
set(copy "${CMAKE_COMMAND}" -E copy_if_different)
file(MAKE_DIRECTORY "${stage}")
add_custom_target(proxfit_build ALL
  COMMAND "${PROXFIT_CARGO}" build ${cargo_arguments} --profile ${PROXFIT_CARGO_PROFILE}
  COMMAND ${copy} "${built}/libproxfit.a" "${stage}/libproxfit.a"
  COMMAND ${copy} "${built}/${shared_link}" "${stage}/${shared_file}"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink ${shared_file} "${stage}/${shared_link}"
  BYPRODUCTS "${stage}/libproxfit.a" "${stage}/${shared_file}" "${stage}/${shared_link}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)

if(PROXFIT_NO_STD)
  add_custom_target(proxfit_build_no_std ALL
    COMMAND "${PROXFIT_CARGO}" rustc ${cargo_arguments}
      --profile no-std --no-default-features --crate-type staticlib
    COMMAND ${copy} "${PROXFIT_CARGO_TARGET_DIR}/no-std/libproxfit.a" "${stage}/libproxfit_no_std.a"
    BYPRODUCTS "${stage}/libproxfit_no_std.a"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
endif()

# The targets that FetchContent and add_subdirectory see are those that find_package sees.
set(proxfit_library_dir "${stage}")
set(proxfit_include_dir "${PROJECT_SOURCE_DIR}/include")
set(scope GLOBAL)
configure_file(cmake/targets.cmake.in build-targets.cmake @ONLY)
include("${PROJECT_BINARY_DIR}/build-targets.cmake")
add_dependencies(proxfit::proxfit proxfit_build)
add_dependencies(proxfit::static proxfit_build)
if(PROXFIT_NO_STD)
  add_dependencies(proxfit::no_std proxfit_build_no_std)
endif()

if(PROXFIT_INSTALL)
  include(cmake/install.cmake)
endif()
if(PROXFIT_MPI)
  include(cmake/mpi.cmake)
endif()
