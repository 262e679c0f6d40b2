add_library(test_mpi_group STATIC mpi_group.cpp)
target_link_libraries(test_mpi_group PUBLIC test_harness brickfft_mpi brickfft MPI::MPI_C)

add_library(test_mpi_main OBJECT)
bfft_add_test_sources(test_mpi_main main.cpp)
target_link_libraries(test_mpi_main PUBLIC test_mpi_group)

add_executable(brickfft-test-mpi large_test.cpp)
bfft_add_test_sources(brickfft-test-mpi
  communicators_test.cpp memory_test.cpp threads_test.cpp transports_test.cpp tuning_test.cpp)
target_link_libraries(brickfft-test-mpi PRIVATE conformance_tests test_mpi_main)

add_executable(brickfft-test-mpi-fallback)
bfft_add_test_sources(brickfft-test-mpi-fallback fallback_test.cpp)
target_link_libraries(brickfft-test-mpi-fallback PRIVATE test_mpi_main ${CMAKE_DL_LIBS})

add_executable(brickfft-test-mpi-lifetime)
bfft_add_test_sources(brickfft-test-mpi-lifetime lifetime_test.cpp)
target_link_libraries(brickfft-test-mpi-lifetime PRIVATE test_main test_mpi_group)

# The shared library for MPI has its own copies of two objects.
add_executable(brickfft-test-mpi-faults faulty_mpi.cpp
  "$<FILTER:$<TARGET_OBJECTS:brickfft_mpi>,EXCLUDE,/(pool|vendor)\\.c>")
bfft_add_test_sources(brickfft-test-mpi-faults faults_test.cpp main.cpp mpi_group.cpp)
target_compile_definitions(brickfft-test-mpi-faults PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(brickfft-test-mpi-faults PRIVATE
  test_ledger test_harness brickfft_objects MPI::MPI_C)

function(add_mpi_test name ranks program filter)
  add_test(NAME Mpi.${name} COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${program}> ${MPIEXEC_POSTFLAGS} --gtest_filter=${filter})
  set_tests_properties(Mpi.${name} PROPERTIES
    LABELS mpi TIMEOUT 400 PROCESSORS ${ranks} ENVIRONMENT "${BFFT_TEST_ENVIRONMENT};${ARGN}")
endfunction()

add_subdirectory(persistent)

add_mpi_test(Lifetime 2 brickfft-test-mpi-lifetime *)
add_mpi_test(Fallback 3 brickfft-test-mpi-fallback *)
add_mpi_test(Faults 2 brickfft-test-mpi-faults Faults.*)
add_mpi_test(Timeout 3 brickfft-test-mpi-faults Timeout.*)
add_mpi_test(TimeoutOfTwo 2 brickfft-test-mpi-faults Timeout.*-*NeverExecutes)
add_mpi_test(LongRuns 2 brickfft-test-mpi-faults LongRuns.*)
add_mpi_test(Threads 2 brickfft-test-mpi MpiThreads.* BRICKFFT_TEST_MPI_THREADS=1)
add_mpi_test(TwoRanks 2 brickfft-test-mpi -Groups.*)
# Two ranks are enough for the tests that are about size.
add_mpi_test(ThreeRanks 3 brickfft-test-mpi
  -Groups.*:Large.*:LongLines.AloneAndSplit:Numbers.Nan*:Numbers.C2r*:Random.Large:RandomSteps.*)

# MPICH spins while it waits, which makes many ranks on few cores tens of times slower.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
execute_process(COMMAND "${MPIEXEC_EXECUTABLE}" --version OUTPUT_VARIABLE launcher ERROR_QUIET)
add_mpi_test(EightRanks 8 brickfft-test-mpi
  Groups.*:Device*:Communicators.*:PlanErrors.*:Cases.Four*:LongLines.Work*:Random.LongAxis:Transports.Small*:Memory.*-DeviceLengths.*)
if(launcher MATCHES "HYDRA" AND cores LESS 8)
  message(STATUS "The tests on 8 ranks are skipped: MPICH needs a core for each")
  set_tests_properties(Mpi.EightRanks PROPERTIES DISABLED ON)
endif()
