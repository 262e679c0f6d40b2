# Everything but MPI. Tests of internal functions link these objects directly.
add_library(brickfft_objects OBJECT)
set_target_properties(brickfft_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(brickfft_objects PUBLIC include src)
target_compile_definitions(brickfft_objects PRIVATE _GNU_SOURCE BFFT_VERSION="${PROJECT_VERSION}")

set(system_libraries m Threads::Threads ${CMAKE_DL_LIBS})
if(OpenMP_C_FOUND)
  list(APPEND system_libraries OpenMP::OpenMP_C)
endif()
target_link_libraries(brickfft_objects PUBLIC ${system_libraries})

add_library(brickfft $<TARGET_OBJECTS:brickfft_objects>)
add_library(brickfft::brickfft ALIAS brickfft)
target_include_directories(brickfft PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(brickfft PRIVATE ${system_libraries})
set_target_properties(brickfft PROPERTIES
  LINKER_LANGUAGE C VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

foreach(folder base geometry kernels plan device comm exec setup api)
  add_subdirectory(src/${folder})
endforeach()

list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE loader_flags)
bfft_install_library(brickfft DESCRIPTION "Distributed FFTs on CPUs and GPUs"
  PRIVATE_LIBS ${OpenMP_C_FLAGS} -pthread ${loader_flags} -lm)
if(TARGET brickfft_mpi)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_include_flags)
  bfft_install_library(brickfft_mpi DESCRIPTION "BrickFFT over MPI"
    REQUIRES "brickfft = ${PROJECT_VERSION}"
    CFLAGS ${mpi_include_flags} LIBS ${MPI_C_LINK_FLAGS} ${MPI_C_LIBRARIES})
endif()
