# The bench, the GPU checker, the samples and the installation, tried from outside.
foreach(program bench gpu_check)
  add_executable(faulty_${program} faulty_execute.c)
  target_link_libraries(faulty_${program} PRIVATE ${program}_objects)
  target_link_options(faulty_${program} PRIVATE LINKER:--wrap=bfft_execute_bricks)
endforeach()

if(TARGET brickfft_mpi)
  string(JOIN "$<SEMICOLON>" launch
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
endif()

# The further arguments are the script's variables, as NAME=VALUE.
function(add_script_test name script)
  list(TRANSFORM ARGN PREPEND -D)
  add_test(NAME programs.${name}
    COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:brickfft-bench> "-DLAUNCH=${launch}" ${ARGN}
      -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake")
  set_tests_properties(programs.${name} PROPERTIES
    ENVIRONMENT "${BFFT_TEST_ENVIRONMENT}" LABELS programs TIMEOUT 300)
endfunction()

add_script_test(bench_arguments bench_arguments)
add_script_test(bench_verify bench_verify FAULTY_BENCH=$<TARGET_FILE:faulty_bench>)
add_script_test(bench_solvers bench_solvers FAULTY_BENCH=$<TARGET_FILE:faulty_bench>)
add_script_test(bench_round_trips bench_round_trips FAULTY_BENCH=$<TARGET_FILE:faulty_bench>)
add_script_test(bench_peers bench_peers "SCRATCH=${CMAKE_CURRENT_BINARY_DIR}/wisdom")
add_script_test(gpu_check gpu_check
  CHECK=$<TARGET_FILE:brickfft-gpu-check> FAULTY_CHECK=$<TARGET_FILE:faulty_gpu_check>)

if(TARGET brickfft_mpi)
  add_script_test(bench_ranks bench_ranks "SCRATCH=${CMAKE_CURRENT_BINARY_DIR}/ranks-wisdom")
  foreach(ranks 1 2 3)
    add_script_test(npb_ft_${ranks} npb_ft NPB_FT=$<TARGET_FILE:brickfft-npb-ft> RANKS=${ranks})
    add_script_test(solver_samples_${ranks} solver_samples RANKS=${ranks}
      WALLS=$<TARGET_FILE:brickfft-poisson-walls> OPEN=$<TARGET_FILE:brickfft-poisson-open>
      VORTEX=$<TARGET_FILE:brickfft-taylor-green> EWALD=$<TARGET_FILE:brickfft-ewald>
      WAVES=$<TARGET_FILE:brickfft-plane-waves> CHANNEL=$<TARGET_FILE:brickfft-channel>)
  endforeach()
else()
  message(STATUS "Tests of the programs on several ranks are skipped: there is no MPI")
endif()

set(cluster CHECK=$<TARGET_FILE:brickfft-gpu-check>)
if(TARGET brickfft_mpi)
  add_executable(faulty_cluster_check faulty_rank.c)
  target_link_libraries(faulty_cluster_check PRIVATE gpu_check_objects)
  target_link_options(faulty_cluster_check PRIVATE
    LINKER:--wrap=bfft_execute_bricks LINKER:--wrap=pool_wait)
  list(APPEND cluster FAULTY_CHECK=$<TARGET_FILE:faulty_cluster_check>)
endif()
set(cluster_tests alone)
if(TARGET brickfft_mpi)
  list(APPEND cluster_tests faults launches script)
endif()
if(BFFT_HAVE_CUDA AND TARGET brickfft_simulator)
  list(APPEND cluster "SIMULATOR=${PROJECT_BINARY_DIR}/simulator")
  if(TARGET brickfft_mpi)
    list(APPEND cluster_tests gpus)
  endif()
endif()
foreach(name IN LISTS cluster_tests)
  add_script_test(cluster_${name} cluster_${name} ${cluster}
    "SCRIPT=${PROJECT_SOURCE_DIR}/toolchain/gpu-check.sh"
    "SCRATCH=${CMAKE_CURRENT_BINARY_DIR}/cluster ${name}")
endforeach()

set(libraries $<TARGET_FILE:brickfft>)
if(TARGET brickfft_mpi)
  string(APPEND libraries $<SEMICOLON>$<TARGET_FILE:brickfft_mpi>)
endif()
set(objects "$<JOIN:$<TARGET_OBJECTS:brickfft_objects>,$<SEMICOLON>>")
if(TARGET brickfft_mpi)
  string(APPEND objects "$<SEMICOLON>$<JOIN:$<TARGET_OBJECTS:brickfft_mpi>,$<SEMICOLON>>")
endif()
add_script_test(structure structure "NM=${CMAKE_NM}" "LIBRARIES=${libraries}" "OBJECTS=${objects}"
  "SCRATCH=${CMAKE_CURRENT_BINARY_DIR}"
  "SOURCE=${PROJECT_SOURCE_DIR}/library/src")

find_program(BFFT_PKG_CONFIG pkg-config)
if(BFFT_PKG_CONFIG)
  add_script_test(install install "BUILD=${PROJECT_BINARY_DIR}"
    "SCRATCH=${CMAKE_CURRENT_BINARY_DIR}/installed" FORTRAN=${BFFT_HAVE_FORTRAN})
else()
  message(STATUS "The test of the installation is skipped: there is no pkg-config")
endif()

set(backends cuda hip)
set(architectures sm_90 gfx90a)
foreach(backend architecture IN ZIP_LISTS backends architectures)
  string(TOUPPER ${backend} vendor)
  if(BFFT_HAVE_${vendor} AND TARGET brickfft_simulator)
    add_script_test(bench_${backend} bench_gpu BACKEND=${backend} ARCHITECTURE=${architecture}
      "SIMULATOR=${PROJECT_BINARY_DIR}/simulator" "SCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${backend}")
    set_property(TEST programs.bench_${backend} APPEND PROPERTY LABELS gpu)
  endif()
endforeach()
