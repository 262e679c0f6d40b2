# Everything but MPI. Tests of internal functions link these objects directly.
add_library(brickfft_objects OBJECT)
set_target_properties(brickfft_objects PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(brickfft_objects PUBLIC include src)
target_compile_definitions(brickfft_objects PRIVATE _GNU_SOURCE BFFT_VERSION="${PROJECT_VERSION}")

option(BFFT_ASSERTIONS "Check the library's own invariants, as its tests do" OFF)
if(BFFT_ASSERTIONS)
  target_compile_definitions(brickfft_objects PUBLIC BFFT_ASSERTIONS)
endif()

set(system_libraries m Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(brickfft_objects PUBLIC ${system_libraries})

add_library(brickfft $<TARGET_OBJECTS:brickfft_objects>)
target_include_directories(brickfft PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(brickfft PRIVATE ${system_libraries})
set_target_properties(brickfft PROPERTIES LINKER_LANGUAGE C)

# Adds the folder that each line of the current folder's registry names.
function(bfft_add_registry macro)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS registry.def)
  file(STRINGS registry.def lines REGEX "^${macro}\\(")
  foreach(line ${lines})
    string(REGEX REPLACE "^${macro}\\(([a-z0-9_]+).*" "\\1" name "${line}")
    add_subdirectory(${name})
  endforeach()
endfunction()

foreach(folder base threads geometry problem kernels plan device comm exec setup api)
  add_subdirectory(src/${folder})
endforeach()

list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE loader_flags)
bfft_install_library(brickfft NAME brickfft HEADER brickfft.h DESCRIPTION "${PROJECT_DESCRIPTION}"
  PRIVATE_LIBS -pthread ${loader_flags} -lm)
if(TARGET brickfft_mpi)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_include_flags)
  bfft_install_library(brickfft_mpi NAME mpi HEADER brickfft_mpi.h DESCRIPTION "BrickFFT over MPI"
    REQUIRES "brickfft = ${PROJECT_VERSION}"
    CFLAGS ${mpi_include_flags} -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
    LIBS ${MPI_C_LINK_FLAGS} ${MPI_C_LIBRARIES})
endif()
if(BFFT_HAVE_FORTRAN)
  add_subdirectory(bindings/fortran)
endif()
if(SKBUILD)
  add_subdirectory(bindings/python/extension)
  add_subdirectory(bindings/python/frameworks)
else()
  # A project that has this one as a part builds FFTW's interface only if it links that.
  if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(compat/fftw)
    # Only a wheel builds this. Here it is listed for clang-tidy and editors.
    add_subdirectory(bindings/python/frameworks EXCLUDE_FROM_ALL)
  else()
    add_subdirectory(compat/fftw EXCLUDE_FROM_ALL)
  endif()
  bfft_install_config()
endif()
