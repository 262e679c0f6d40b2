if(TARGET brickfft_mpi)
  foreach(sample channel ewald npb_ft plane_waves poisson_open poisson_walls taylor_green)
    string(REPLACE _ - name brickfft-${sample})
    add_executable(${name} ${sample}.c)
    target_link_libraries(${name} PRIVATE brickfft_mpi brickfft MPI::MPI_C m)
  endforeach()
  target_compile_options(brickfft-taylor-green PRIVATE -fopenmp-simd)
  foreach(name channel ewald npb-ft plane-waves taylor-green)
    bfft_install_program(brickfft-${name})
  endforeach()
endif()

if(MPI_Fortran_FOUND AND MPI_Fortran_HAVE_F08_MODULE)
  add_executable(brickfft-pencils pencils.f90)
  target_link_libraries(brickfft-pencils PRIVATE brickfft::fortran MPI::MPI_Fortran)
endif()

# The GPU samples are built as their users would, by one call of the vendor's compiler.
set(include_flag "-I${PROJECT_SOURCE_DIR}/library/include")
set(library_folder "$<TARGET_FILE_DIR:brickfft>")

function(add_gpu_sample name source compiler)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "FLAGS;DEPENDS")
  if(NOT ${compiler} OR NOT BUILD_SHARED_LIBS)
    message(FATAL_ERROR "${name} needs BUILD_SHARED_LIBS, and the vendor's compiler in ${compiler}")
  endif()
  set(program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}")
  add_custom_command(OUTPUT "${program}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    COMMAND "${${compiler}}" -std=c++17 ${arg_FLAGS} "${include_flag}"
      "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${program}" "-L${library_folder}" -lbrickfft
      -Xlinker -rpath -Xlinker "${library_folder}"
    DEPENDS ${source} brickfft ${arg_DEPENDS} VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${program}")
endfunction()

if(BFFT_CUDA_SAMPLES)
  set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/cuda_power.fatbin")
  add_custom_command(OUTPUT "${fatbin}"
    COMMAND "${BFFT_NVCC}" -dc -fatbin -gencode arch=compute_75,code=lto_75 "${include_flag}"
      "${CMAKE_CURRENT_SOURCE_DIR}/cuda_power.cu" -o "${fatbin}"
    DEPENDS cuda_power.cu VERBATIM)
  set(warnings -Xcompiler=-Wall,-Wextra)
  if(BFFT_WERROR)
    list(APPEND warnings -Xcompiler=-Werror -Werror=all-warnings)
  endif()
  add_gpu_sample(brickfft-cuda-sample cuda_callbacks.cu BFFT_NVCC
    FLAGS ${warnings} "-DPOWER_FATBIN=\"${fatbin}\"" DEPENDS "${fatbin}")
endif()

find_program(BFFT_HIPCC hipcc HINTS ${BFFT_HIP_ROOT} PATH_SUFFIXES bin)
if(BFFT_HIP_SAMPLES)
  # The sample has no kernel of its own, so it runs on any GPU whatever is named here.
  set(warnings -Wall -Wextra -Wno-unused-command-line-argument)
  if(BFFT_WERROR)
    list(APPEND warnings -Werror)
  endif()
  add_gpu_sample(brickfft-hip-sample hip_callbacks.hip BFFT_HIPCC
    FLAGS ${warnings} --offload-arch=gfx90a)
endif()
