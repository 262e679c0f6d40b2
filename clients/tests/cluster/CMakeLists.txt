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
