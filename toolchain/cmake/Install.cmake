# Install rules. Nothing installed names the prefix, so it may be chosen late, and moved.
include(GNUInstallDirs)

file(RELATIVE_PATH BFFT_BIN_TO_LIB "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH BFFT_LIB_TO_INCLUDE
  "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

# An MPI outside the system's folders stays on the run path.
function(bfft_install_target target run_path)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${run_path}")
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target})
endfunction()

function(bfft_install_program target)
  bfft_install_target(${target} "$ORIGIN/${BFFT_BIN_TO_LIB}")
endfunction()

# Installs a library with its header and its pkg-config file.
function(bfft_install_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION;REQUIRES" "CFLAGS;LIBS;PRIVATE_LIBS")
  if(NOT BUILD_SHARED_LIBS)
    list(APPEND arg_LIBS ${arg_PRIVATE_LIBS})
    set(arg_PRIVATE_LIBS)
  endif()
  foreach(list CFLAGS LIBS PRIVATE_LIBS)
    list(JOIN arg_${list} " " arg_${list})
  endforeach()
  string(REPLACE "_" "-" package "${target}")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package.pc.in" "${package}.pc" @ONLY)

  bfft_install_target(${target} "$ORIGIN")
  install(FILES "${PROJECT_SOURCE_DIR}/library/include/brickfft/${target}.h"
    DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/brickfft")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${package}.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()
