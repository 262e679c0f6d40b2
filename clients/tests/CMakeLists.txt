enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(GTest)
find_path(FFTW_INCLUDE_DIR fftw3.h)
find_library(FFTW_LONG_DOUBLE_LIBRARY fftw3l)
find_library(FFTW_DOUBLE_LIBRARY fftw3)
find_library(FFTW_SINGLE_LIBRARY fftw3f)
if(NOT GTest_FOUND OR NOT FFTW_INCLUDE_DIR OR NOT FFTW_LONG_DOUBLE_LIBRARY OR NOT FFTW_DOUBLE_LIBRARY
    OR NOT FFTW_SINGLE_LIBRARY)
  set(missing "The tests need GoogleTest, and FFTW in three precisions (libgtest-dev, libfftw3-dev)")
  if("$ENV{CI}" STREQUAL "true")
    message(FATAL_ERROR "${missing}")
  endif()
  message(WARNING "${missing}, and are skipped. -DBUILD_TESTING=OFF silences this.")
  return()
endif()

add_library(fftw_reference INTERFACE)
target_include_directories(fftw_reference SYSTEM INTERFACE "${FFTW_INCLUDE_DIR}")
target_link_libraries(fftw_reference INTERFACE "${FFTW_LONG_DOUBLE_LIBRARY}")

# Lets MPI run as root and with more ranks than cores, and keeps it on this machine.
# MPI and the GPU compilers leak, so these tests count what the library holds in other ways.
set(BFFT_TEST_ENVIRONMENT
  OMP_WAIT_POLICY=passive ASAN_OPTIONS=detect_leaks=0
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  OMPI_MCA_oob_tcp_if_include=lo UCX_TLS=self,sm HYDRA_LAUNCHER=fork HYDRA_IFACE=lo)

include(GoogleTest)

# Tests spend their time in the harness and the library, so their own code is not worth optimising.
function(bfft_add_test_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O0)
endfunction()

function(bfft_discover_tests target)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES LABELS cpu TIMEOUT 300 ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

add_subdirectory(harness)

add_library(conformance_tests OBJECT)
target_link_libraries(conformance_tests PUBLIC test_harness)
bfft_add_test_sources(conformance_tests
  conformance/callbacks_test.cpp conformance/cases_test.cpp conformance/execute_errors_test.cpp
  conformance/layouts_test.cpp conformance/lengths_test.cpp conformance/plan_errors_test.cpp
  conformance/numbers_test.cpp conformance/random_test.cpp conformance/solvers_test.cpp
  conformance/stack_test.cpp conformance/step_errors_test.cpp conformance/steps_test.cpp
  conformance/tilings_test.cpp)

add_executable(brickfft-test)
target_link_libraries(brickfft-test PRIVATE
  conformance_tests test_main test_harness brickfft Threads::Threads fftw_reference
  "${FFTW_DOUBLE_LIBRARY}" "${FFTW_SINGLE_LIBRARY}")
target_compile_definitions(brickfft-test PRIVATE BFFT_EXPECTED_VERSION="${PROJECT_VERSION}")
bfft_add_test_sources(brickfft-test
  local/arguments_test.cpp local/every_length_test.cpp local/harness_test.cpp local/numbers_test.cpp
  local/options_test.cpp local/promises_test.cpp local/solver_calls_test.cpp
  local/step_calls_test.cpp local/threads_test.cpp local/usage_test.cpp)
set_source_files_properties(local/numbers_test.cpp PROPERTIES COMPILE_OPTIONS -O1)
bfft_discover_tests(brickfft-test)
add_subdirectory(guest)
add_subdirectory(internal)

if(TARGET brickfft_mpi)
  add_subdirectory(mpi)
else()
  message(STATUS "No MPI: its tests are skipped")
endif()

set(folders fftw kernels simulator gpu programs cluster fuzz release same_behaviour)
if(BFFT_CUDA STREQUAL "OFF" AND BFFT_HIP STREQUAL "OFF")
  message(STATUS "Both GPU back ends are turned off: their tests are skipped")
  list(REMOVE_ITEM folders gpu)
endif()
if(BFFT_HAVE_FORTRAN)
  list(APPEND folders fortran)
else()
  message(STATUS "No Fortran: its tests are skipped")
endif()
foreach(folder ${folders})
  add_subdirectory(${folder})
endforeach()
