target_sources(brickfft_objects PRIVATE
  compile.c gpu_device.c host_memory.c markers.c registry.c report.c vendor.c verdicts.c
  cache/claim.c cache/disk.c cache/memo.c cache/memory.c)

# A GPU's back end needs only its vendor's headers: the libraries are opened at run time.
# Sets BFFT_HAVE_<vendor>, BFFT_<vendor>_INCLUDE_DIR, BFFT_<vendor>_ROOT and BFFT_<vendor>_MAJOR.

function(bfft_add_gpu_backend vendor)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "VERSION_HEADER;VERSION_PATTERN" "DEFINITIONS;HEADERS;HINTS;SOURCES")
  target_sources(brickfft_objects PRIVATE entry.c)
  set(BFFT_${vendor} AUTO CACHE STRING "Build the ${vendor} back end: AUTO, ON or OFF")
  set_property(CACHE BFFT_${vendor} PROPERTY STRINGS AUTO ON OFF)
  set(BFFT_HAVE_${vendor} OFF CACHE INTERNAL "")
  string(TOUPPER "${BFFT_${vendor}}" wanted)
  if(NOT wanted)
    return()
  endif()

  find_path(BFFT_${vendor}_INCLUDE_DIR ${arg_VERSION_HEADER}
    HINTS ${arg_HINTS} PATH_SUFFIXES include DOC "The folder of the ${vendor} headers")
  set(include "${BFFT_${vendor}_INCLUDE_DIR}")
  foreach(header ${arg_VERSION_HEADER} ${arg_HEADERS})
    if(EXISTS "${include}/${header}")
      continue()
    elseif(NOT wanted STREQUAL "AUTO")
      message(FATAL_ERROR "BFFT_${vendor} is on, but ${header} was not found. "
        "Set BFFT_${vendor}_INCLUDE_DIR to the folder that has it.")
    endif()
    return()
  endforeach()

  file(STRINGS "${include}/${arg_VERSION_HEADER}" version REGEX "${arg_VERSION_PATTERN}")
  string(REGEX MATCH "${arg_VERSION_PATTERN}" version "${version}")
  set(major "${CMAKE_MATCH_1}")
  get_filename_component(root "${include}" DIRECTORY)
  set(BFFT_HAVE_${vendor} ON CACHE INTERNAL "")
  set(BFFT_${vendor}_MAJOR "${major}" CACHE INTERNAL "")
  set(BFFT_${vendor}_ROOT "${root}" CACHE INTERNAL "")

  target_sources(brickfft_objects PRIVATE ${arg_SOURCES})
  target_include_directories(brickfft_objects SYSTEM PRIVATE "${include}")
  set_property(SOURCE ${arg_SOURCES} entry.c TARGET_DIRECTORY brickfft_objects APPEND PROPERTY
    COMPILE_DEFINITIONS BFFT_HAVE_${vendor} BFFT_${vendor}_MAJOR="${major}"
    BFFT_${vendor}_ROOT="${root}" ${arg_DEFINITIONS})
endfunction()

bfft_add_registry(BFFT_BACKEND)
