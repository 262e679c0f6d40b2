cmake_minimum_required(VERSION 3.21)
project(brickfft VERSION 0.1.0 LANGUAGES C)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/toolchain/cmake")
include(Install)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

option(BUILD_SHARED_LIBS "Build shared libraries" ON)
option(BUILD_TESTING "Build the tests" ON)
option(BFFT_WERROR "Treat compiler warnings as errors" OFF)
option(BFFT_CUDA_SAMPLES "Build the CUDA sample with nvcc" OFF)
option(BFFT_HIP_SAMPLES "Build the HIP sample with hipcc" OFF)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${BFFT_WERROR}>:-Werror>)

find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS C)
find_package(MPI COMPONENTS C)

add_subdirectory(library)
if(BUILD_TESTING)
  enable_testing()
endif()
add_subdirectory(clients)

include(Summary)
