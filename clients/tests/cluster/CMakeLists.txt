# What a cluster offers and a workstation may lack.

# UCC's folder comes first, so that an MPI which links an older UCX takes UCC's.
set(ucc_environment ${BFFT_TEST_ENVIRONMENT} BFFT_EXCHANGE=ucc
  "LD_LIBRARY_PATH=${BFFT_UCC_ROOT}/lib:$ENV{LD_LIBRARY_PATH}")

function(add_ucc_test name ranks filter)
  add_test(NAME Ucc.${name} COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    ${MPIEXEC_PREFLAGS} $<TARGET_FILE:brickfft-test-mpi> ${MPIEXEC_POSTFLAGS}
    --gtest_filter=${filter})
  set_tests_properties(Ucc.${name} PROPERTIES
    LABELS mpi TIMEOUT 300 PROCESSORS ${ranks} ENVIRONMENT "${ucc_environment};${ARGN}")
endfunction()

if(TARGET brickfft_mpi AND BFFT_UCC_INCLUDE_DIR)
  add_ucc_test(Random 3 DeviceRandom.*:Random.LongAxis BRICKFFT_TEST_RANDOM=90)
  add_ucc_test(RandomInChunks 2 DeviceRandom.*:Random.Large
    BRICKFFT_TEST_RANDOM=60 BRICKFFT_TEST_SEED=1000 BFFT_CHUNKS=3)
elseif(TARGET brickfft_mpi AND "$ENV{CI}" STREQUAL "true")
  message(FATAL_ERROR "The tests need UCC; UCC_HOME names it")
else()
  message(STATUS "The tests of UCC are skipped: it was not found")
endif()

# add_script_test, from the tests of the programs, takes its script from the calling folder.
get_directory_property(launch DIRECTORY ../programs DEFINITION launch)
add_script_test(bench_seeing bench_seeing "SCRATCH=${CMAKE_CURRENT_BINARY_DIR}/seeing")

add_library(stand_in_profiler SHARED profiler.c)
set_target_properties(stand_in_profiler PROPERTIES OUTPUT_NAME rocprofiler-sdk-roctx SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/profiler")
set(profiler PROFILER=$<TARGET_FILE:stand_in_profiler>)
if(BFFT_HAVE_CUDA AND EXISTS "${BFFT_CUDA_INCLUDE_DIR}/nvtx3/nvToolsExt.h")
  target_include_directories(stand_in_profiler SYSTEM PRIVATE "${BFFT_CUDA_INCLUDE_DIR}")
  add_script_test(ranges_nvtx ranges VENDOR=nvtx ${profiler})
else()
  message(STATUS "The test of NVTX ranges is skipped: its header was not found")
endif()
if(BFFT_HAVE_HIP AND TARGET brickfft_simulator)
  add_script_test(ranges_roctx ranges VENDOR=roctx ${profiler}
    "SIMULATOR=${PROJECT_BINARY_DIR}/simulator" "SCRATCH=${CMAKE_CURRENT_BINARY_DIR}/hip")
  set_property(TEST programs.ranges_roctx APPEND PROPERTY LABELS gpu)
endif()
