# The tests under the label `gpu`. None of them needs a GPU; see docs/gpu-testing.md.
set(BFFT_NEWER_ROCM "$ENV{BFFT_NEWER_ROCM}" CACHE PATH "A ROCm whose hipRTC knows gfx942")

function(skip_gpu_test name reason)
  if("$ENV{CI}" STREQUAL "true")
    message(FATAL_ERROR "The test Gpu.${name} cannot run: ${reason}")
  endif()
  add_test(NAME Gpu.${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(Gpu.${name} PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION skipped)
endfunction()

if(NOT BFFT_SIMULATOR_ENVIRONMENT)
  skip_gpu_test(All "the simulator needs g++, and the headers of CUDA or HIP")
  return()
endif()

add_executable(brickfft-test-gpu)
bfft_add_test_sources(brickfft-test-gpu gpu.cpp cache_test.cpp device_test.cpp memory_test.cpp
  simulator_test.cpp passes_test.cpp streams_test.cpp targets_test.cpp variants.c versions_test.cpp)
target_link_libraries(brickfft-test-gpu PRIVATE brickfft_objects brickfft_simulator_core test_main)
target_compile_definitions(brickfft-test-gpu PRIVATE BFFT_HIP_MAJOR="${BFFT_HIP_MAJOR}")
add_dependencies(brickfft-test-gpu brickfft_simulator)
if(BFFT_HAVE_CUDA)
  target_compile_definitions(brickfft-test-gpu PRIVATE BFFT_HAVE_CUDA)
  target_include_directories(brickfft-test-gpu SYSTEM PRIVATE "${BFFT_CUDA_INCLUDE_DIR}")
endif()

# The CPU's random passes have names that the harness has too, so they get their own program.
add_executable(brickfft-test-gpu-kernels)
bfft_add_test_sources(brickfft-test-gpu-kernels kernels_test.cpp ../kernels/random_pass.cpp
  ../kernels/reference_pass.cpp)
target_link_libraries(brickfft-test-gpu-kernels PRIVATE
  test_harness brickfft_objects GTest::gtest_main)
add_dependencies(brickfft-test-gpu-kernels brickfft_simulator)

# GPU bricks on each transport, over a profiling layer that plays any MPI.
if(TARGET test_mpi_group)
  add_executable(brickfft-test-gpu-mpi)
  bfft_add_test_sources(brickfft-test-gpu-mpi ../mpi/main.cpp gpu_aware_test.cpp mpi_shim.cpp
    ipc_test.cpp nccl_test.cpp rank_faults_test.cpp transports.cpp)
  target_link_libraries(brickfft-test-gpu-mpi PRIVATE
    test_mpi_group brickfft_simulator_core ${CMAKE_DL_LIBS})
  set_target_properties(brickfft-test-gpu-mpi PROPERTIES ENABLE_EXPORTS ON)
  add_dependencies(brickfft-test-gpu-mpi brickfft_simulator)
endif()

# ENVIRONMENT comes last, and so wins. With DEVICES the test runs on the simulator.
function(add_gpu_test backend name program filter)
  cmake_parse_arguments(PARSE_ARGV 4 arg "" "DEVICES;RANKS" ENVIRONMENT)
  set(environment ${BFFT_TEST_ENVIRONMENT} BRICKFFT_TEST_BACKEND=${backend}
    "BFFT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
  if(DEFINED arg_DEVICES)
    list(APPEND environment ${BFFT_SIMULATOR_ENVIRONMENT}
      BFFT_SIM_DEVICES=${arg_DEVICES} BRICKFFT_TEST_DEVICES=${arg_DEVICES})
  endif()
  set(command $<TARGET_FILE:${program}>)
  if(arg_RANKS)
    set(command "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS} ${MPIEXEC_PREFLAGS}
      ${command} ${MPIEXEC_POSTFLAGS})
  else()
    set(arg_RANKS 1)
  endif()
  list(APPEND environment ${arg_ENVIRONMENT})
  add_test(NAME Gpu.${backend}.${name} COMMAND ${command} --gtest_filter=${filter})
  set_tests_properties(Gpu.${backend}.${name} PROPERTIES
    LABELS gpu TIMEOUT 600 PROCESSORS ${arg_RANKS} ENVIRONMENT "${environment}")
endfunction()

function(add_compiler_test backend architecture)
  add_gpu_test(${backend} ${architecture} brickfft-test-gpu RealCompiler.*
    ENVIRONMENT BRICKFFT_TEST_ARCHITECTURE=${architecture} ${ARGN})
endfunction()

# As on GH200 and MI300A, with all of the user's buffers from malloc.
set(host_memory BFFT_SIM_HOST_MEMORY=1 BRICKFFT_TEST_HOST_MEMORY=1)

# The CPU's conformance tests. New kernels are what takes the time, so each setting has its own
# random problems and only some run all the fixed ones.
set(seed 1)
macro(add_conformance_test backend name filter devices ranks)
  set(program brickfft-test)
  set(launch "")
  if(${ranks} GREATER 1)
    set(program brickfft-test-mpi)
    set(launch RANKS ${ranks})
  endif()
  math(EXPR seed "${seed} + 100")
  if(TARGET ${program})
    add_gpu_test(${backend} ${name} ${program} "${filter}" DEVICES ${devices} ${launch}
      ENVIRONMENT BRICKFFT_TEST_SEED=${seed} BFFT_SIM_SEED=${seed} ${ARGN})
  else()
    skip_gpu_test(${backend}.${name} "there is no MPI")
  endif()
endmacro()

macro(add_conformance_tests backend)
  set(most Device*-DeviceLengths.*)
  set(exchanges DeviceCases.*:DeviceRandom.*)
  add_conformance_test(${backend} FourDevices Device* 4 1)
  add_conformance_test(${backend} OneDevice ${most} 1 1)
  add_conformance_test(${backend} FourWithoutPeerAccess ${most} 4 1 BFFT_SIM_PEER=0)
  add_conformance_test(${backend} ThreeWithSomePeerAccess ${exchanges} 3 1 BFFT_SIM_PEER=pairs)
  add_conformance_test(${backend} TwoStaged ${most} 2 1 BFFT_PEER=staged)
  add_conformance_test(${backend} TwoAndTheCpu ${most} 2 1 BRICKFFT_TEST_MIXED=1)
  add_conformance_test(${backend} TwoRanksOfTwo ${most} 2 2)
  # With so small a cache, small problems are cut into slabs.
  add_gpu_test(${backend} FewestPasses brickfft-test DeviceRandom.* DEVICES 2
    ENVIRONMENT BRICKFFT_TEST_SEED=9${seed} BRICKFFT_TEST_RANDOM=6
      BFFT_PASSES=fewest BFFT_SIM_L2_BYTES=12000)
endmacro()

function(add_transport_test backend name filter devices ranks)
  if(TARGET brickfft-test-gpu-mpi)
    add_gpu_test(${backend} ${name} brickfft-test-gpu-mpi "${filter}"
      DEVICES ${devices} RANKS ${ranks} ENVIRONMENT ${ARGN})
  else()
    skip_gpu_test(${backend}.${name} "there is no MPI")
  endif()
endfunction()

# On other releases of the vendors' software. With no cache, the compilers always see their options.
function(add_version_test backend name filter)
  add_gpu_test(${backend} ${name} brickfft-test-gpu "${filter}"
    DEVICES 2 ENVIRONMENT BFFT_CACHE_DIR=/dev/null/none ${ARGN})
endfunction()

function(add_tests_of_either_vendor backend)
  add_gpu_test(${backend} NoDriver brickfft-test-gpu NoGpu.*)
  add_gpu_test(${backend} NoDevice brickfft-test-gpu NoGpu.*
    DEVICES 0 ENVIRONMENT BRICKFFT_TEST_DEVICES=1)
  add_gpu_test(${backend} Targets brickfft-test-gpu Targets.* DEVICES 2)
  add_gpu_test(${backend} Passes brickfft-test-gpu Passes.* DEVICES 2)
  add_gpu_test(${backend} RandomPasses brickfft-test-gpu-kernels RandomPasses.* DEVICES 1)
  add_gpu_test(${backend} Features brickfft-test-gpu
    -NoGpu.*:Targets.*:Passes.*:RealCompiler.*:LtoIrLinking.* DEVICES 4)
  add_gpu_test(${backend} FeaturesWithoutPeerAccess brickfft-test-gpu
    Streams.*:Graphs.*:Exchanges.*:Simulator.WantsPeer*
    DEVICES 4 ENVIRONMENT BFFT_SIM_PEER=0 BFFT_SIM_SEED=2)
  # As they run on one real GPU.
  add_gpu_test(${backend} FeaturesOnVirtualDevices brickfft-test-gpu
    Streams.*:Graphs.*:Memory.*:CurrentDevice.*:LtoIr.*
    DEVICES 1 ENVIRONMENT BRICKFFT_TEST_DEVICES=4 BFFT_VIRTUAL_DEVICES=4)
  add_gpu_test(${backend} FeaturesInHostMemory brickfft-test-gpu HostMemory.*:Streams.*:Graphs.*
    DEVICES 4 ENVIRONMENT ${host_memory})
endfunction()

if(BFFT_HAVE_CUDA)
  add_tests_of_either_vendor(cuda)
  add_conformance_tests(cuda)
  add_conformance_test(cuda ThreeRanksWithTheCpu ${exchanges}:DeviceLengths.OneLine* 1 3
    BRICKFFT_TEST_MIXED=1)
  add_transport_test(cuda TransportsOnTwoRanksOfTwo -RankFaults.* 2 2)
  add_transport_test(cuda PlanningFailsOnOneRank RankFaults.InPlanning* 1 2)
  # A plan that fails with messages under way keeps their memory.
  add_transport_test(cuda ExecutionFailsOnOneRank RankFaults.InAnExec* 1 2 BFFT_SIM_LEAKS=1)
  add_transport_test(cuda TransportsOnThreeRanks *.SolvesInChunks* 1 3)
  if(BFFT_UCC_INCLUDE_DIR)
    add_conformance_test(cuda TwoRanksOverUcc DeviceRandom.* 2 2 BFFT_EXCHANGE=ucc BFFT_CHUNKS=2
      "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/simulator:${BFFT_UCC_ROOT}/lib:$ENV{LD_LIBRARY_PATH}")
  endif()
  add_conformance_test(cuda TwoRanksInHostMemory DeviceCases.* 2 2 ${host_memory} BFFT_SIM_PEER=0)
  set(compiling LtoIr.*:Versions.*:Streams.Many*)
  add_version_test(cuda Version12.0 ${compiling} BFFT_SIM_CUDA=12.0)
  add_version_test(cuda Version12.5 ${compiling} BFFT_SIM_CUDA=12.5)
  add_version_test(cuda VersionOlderThanTheGpu ${compiling} BFFT_SIM_CUDA=12.4 BFFT_SIM_CAPABILITY=120)
  add_version_test(cuda VersionNewerThanTheDriver Versions.ADriver* BFFT_SIM_CUDA_DRIVER=11.8)
  add_compiler_test(cuda sm_80)
  add_compiler_test(cuda sm_90)
  include(ltoir.cmake)
else()
  skip_gpu_test(cuda "the CUDA back end is not built")
endif()

if(BFFT_HAVE_HIP)
  add_tests_of_either_vendor(hip)
  add_conformance_tests(hip)
  add_transport_test(hip TransportsOnTwoRanksOfTwo -*Random*:RankFaults.* 2 2)
  foreach(version 5.5 5.6 6.4)
    add_version_test(hip Version${version} Graphs.*:HipLastError.*:Memory.*:Versions.*
      BFFT_SIM_HIP=${version})
  endforeach()
  add_compiler_test(hip gfx90a)
  if(BFFT_NEWER_ROCM)
    add_compiler_test(hip gfx942 "ROCM_PATH=${BFFT_NEWER_ROCM}")
  elseif(BFFT_HIP_MAJOR GREATER 5)
    add_compiler_test(hip gfx942)
  else()
    skip_gpu_test(hip.gfx942 "it needs the hipRTC of ROCm 6; name that in BFFT_NEWER_ROCM")
  endif()
else()
  skip_gpu_test(hip "the HIP back end is not built")
endif()

include(nccl.cmake)
