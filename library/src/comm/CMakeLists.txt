target_sources(brickfft_objects PRIVATE group.c)

if(MPI_C_FOUND)
  add_library(brickfft_mpi mpi_group.c mpi_p2p.c)
  add_library(brickfft::mpi ALIAS brickfft_mpi)
  target_include_directories(brickfft_mpi PRIVATE ..)
  target_link_libraries(brickfft_mpi PUBLIC brickfft MPI::MPI_C)
  set_target_properties(brickfft_mpi PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()
