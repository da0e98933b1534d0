# A project that builds proxfit as a part of itself. Yours would name a GIT_REPOSITORY and a GIT_TAG.
cmake_minimum_required(VERSION 3.21)
project(proxfit_fetcher C)

include(FetchContent)
FetchContent_Declare(proxfit SOURCE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../..")
FetchContent_MakeAvailable(proxfit)

add_executable(fit_shared ../examples/fit.c)
target_link_libraries(fit_shared proxfit::proxfit)
add_executable(fit_static ../examples/fit.c)
target_link_libraries(fit_static proxfit::static)
