# Peers and GPU drivers are opened at run time, so nothing here needs their headers.
add_library(bench_support STATIC
  support/device.c support/driver.c support/failure.c support/field.c support/loader.c
  support/text.c support/words.c)
target_include_directories(bench_support PUBLIC .)
target_compile_definitions(bench_support PUBLIC _GNU_SOURCE)
target_link_libraries(bench_support PUBLIC brickfft m Threads::Threads ${CMAKE_DL_LIBS})

# The programs are object libraries first, so that tests can link them with a faulty library.
add_library(bench_objects OBJECT
  arguments.c axis_weights.c chirp.c closed_form.c contender.c coupling.c main.c measure.c
  multiply.c pool.c problem.c projection.c report_json.c report_text.c solver_arguments.c sphere.c
  subject.c suites.c team.c timing.c trace.c verify.c peers/cuda_multiply.c peers/cufft.c
  peers/fftw.c peers/fftw_mpi.c peers/fftw_wisdom.c peers/mesh.c peers/mkl.c peers/peer.c
  peers/spfft.c peers/steps.c)
target_link_libraries(bench_objects PUBLIC bench_support)
if(OpenMP_C_FOUND)
  target_link_libraries(bench_objects PUBLIC OpenMP::OpenMP_C)
else()
  target_compile_options(bench_objects PRIVATE -fopenmp-simd -Wno-unknown-pragmas)
endif()
if(TARGET brickfft_mpi)
  target_compile_definitions(bench_objects PRIVATE BENCH_WITH_MPI)
  target_link_libraries(bench_objects PUBLIC brickfft_mpi MPI::MPI_C)
endif()
add_executable(brickfft-bench)
target_link_libraries(brickfft-bench PRIVATE bench_objects)
bfft_install_program(brickfft-bench)

# The cluster check plans, verifies and times with the bench's own code.
add_library(bench_parts STATIC "$<FILTER:$<TARGET_OBJECTS:bench_objects>,EXCLUDE,/main\\.c>")
set_target_properties(bench_parts PROPERTIES LINKER_LANGUAGE C)
get_target_property(bench_libraries bench_objects LINK_LIBRARIES)
target_link_libraries(bench_parts PUBLIC ${bench_libraries})

add_library(gpu_check_objects OBJECT
  check/buffer.c check/callbacks.c check/graph.c check/main.c check/reference.c check/scenario.c
  check/trial.c cluster/cases.c cluster/cluster.c cluster/environment.c cluster/guard.c
  cluster/journal.c cluster/launcher.c cluster/lifeline.c cluster/notes.c cluster/output.c
  cluster/request.c cluster/slot.c cluster/suspects.c cluster/survey.c cluster/trial.c
  cluster/worker.c)
target_link_libraries(gpu_check_objects PUBLIC bench_parts)
add_executable(brickfft-gpu-check)
target_link_libraries(brickfft-gpu-check PRIVATE gpu_check_objects)
bfft_install_program(brickfft-gpu-check)

add_executable(brickfft-scaling-model "${PROJECT_SOURCE_DIR}/toolchain/scaling/model.c")
target_link_libraries(brickfft-scaling-model PRIVATE brickfft_objects)

add_executable(brickfft-growth growth.c)
target_link_libraries(brickfft-growth PRIVATE brickfft)
