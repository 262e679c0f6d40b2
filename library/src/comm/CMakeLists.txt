target_sources(brickfft_objects PRIVATE group.c)

if(MPI_C_FOUND)
  add_library(brickfft_mpi
    mpi_alltoall.c mpi_awareness.c mpi_get.c mpi_group.c mpi_p2p.c mpi_queue.c mpi_shared.c)
  # The shared library hides its pool, so this one has a copy.
  if(BUILD_SHARED_LIBS)
    target_sources(brickfft_mpi PRIVATE ../base/pool.c)
  endif()
  target_compile_definitions(brickfft_mpi PRIVATE _GNU_SOURCE)
  add_library(brickfft::mpi ALIAS brickfft_mpi)
  target_include_directories(brickfft_mpi PRIVATE ..)
  target_link_libraries(brickfft_mpi PUBLIC brickfft MPI::MPI_C PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(brickfft_mpi PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()
