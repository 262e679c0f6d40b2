add_library(brickfft_fortran
  arrays.f90 brickfft.f90 bricks.f90 c.f90 constants.f90 describing.f90 executing.f90 lists.f90
  planning.f90 ranks.F90 settings.f90 status.f90)
set(modules "${CMAKE_CURRENT_BINARY_DIR}/modules")
set_target_properties(brickfft_fortran PROPERTIES Fortran_MODULE_DIRECTORY "${modules}")
target_include_directories(brickfft_fortran PUBLIC "$<BUILD_INTERFACE:${modules}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/brickfft/fortran>")
# Several threads may be in any procedure, so no local array may be static.
target_compile_options(brickfft_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-frecursive>)

set(needed brickfft)
if(TARGET brickfft_mpi)
  set(needed brickfft_mpi)
  target_compile_definitions(brickfft_fortran PRIVATE BFFT_WITH_MPI)
endif()
target_link_libraries(brickfft_fortran PRIVATE ${needed})
string(REPLACE _ - needed ${needed})
bfft_install_library(brickfft_fortran NAME fortran DESCRIPTION "BrickFFT for Fortran"
  REQUIRES "${needed} = ${PROJECT_VERSION}" CFLAGS "-I\${includedir}/brickfft/fortran")
install(DIRECTORY "${modules}/" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/brickfft/fortran"
  FILES_MATCHING PATTERN "*.mod")
