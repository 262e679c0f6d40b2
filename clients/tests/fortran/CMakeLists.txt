add_library(fortran_checks STATIC checks.f90)
target_link_libraries(fortran_checks PUBLIC brickfft_fortran)
add_executable(brickfft-test-fortran local_test.f90)
target_link_libraries(brickfft-test-fortran PRIVATE fortran_checks)
add_executable(brickfft-test-fortran-round-trips round_trips_test.f90)
target_link_libraries(brickfft-test-fortran-round-trips PRIVATE fortran_checks)

function(add_fortran_test name)
  add_test(NAME Fortran.${name} COMMAND ${ARGN})
  set_tests_properties(Fortran.${name} PROPERTIES LABELS fortran TIMEOUT 120
    ENVIRONMENT "${BFFT_TEST_ENVIRONMENT};BFFT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernels")
endfunction()

add_fortran_test(OneProcess brickfft-test-fortran)
add_fortran_test(RoundTrips brickfft-test-fortran-round-trips)
add_fortran_test(FailureWithoutStatStops brickfft-test-fortran unchecked)
set_tests_properties(Fortran.FailureWithoutStatStops PROPERTIES
  PASS_REGULAR_EXPRESSION "BFFT_ERR_ARGUMENT: the length of axis 0 is -3")
add_fortran_test(WholeApi ${CMAKE_COMMAND} "-DINCLUDE=${PROJECT_SOURCE_DIR}/library/include"
  "-DMODULES=$<TARGET_PROPERTY:brickfft_fortran,Fortran_MODULE_DIRECTORY>"
  "-DCC=${CMAKE_C_COMPILER}" "-DFC=${CMAKE_Fortran_COMPILER}"
  "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/whole_api.cmake")
if(BFFT_HAVE_CUDA)
  add_fortran_test(GpuCallbacks brickfft-test-fortran gpu)
endif()

if(NOT TARGET brickfft-pencils)
  message(STATUS "The Fortran tests on several ranks are skipped: they need the module mpi_f08")
  return()
endif()
add_executable(brickfft-test-fortran-ranks ranks_test.f90)
target_link_libraries(brickfft-test-fortran-ranks PRIVATE fortran_checks MPI::MPI_Fortran)
set(launch "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
add_fortran_test(ThreeRanks ${launch} 3 $<TARGET_FILE:brickfft-test-fortran-ranks>)
foreach(ranks 1 4)
  add_fortran_test(PencilsOn${ranks} ${launch} ${ranks} $<TARGET_FILE:brickfft-pencils>)
endforeach()
