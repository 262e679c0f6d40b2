# Callbacks built by nvcc as a user would build them, and their tests.
if(NOT BFFT_NVCC)
  skip_gpu_test(cuda.LtoIrLinking "there is no nvcc")
  return()
endif()

set(source "${CMAKE_CURRENT_SOURCE_DIR}/scaling_callbacks.cu")
set(stem "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scaling_callbacks")

function(build_callbacks output)
  add_custom_command(OUTPUT "${output}" DEPENDS "${source}"
    COMMAND "${BFFT_NVCC}" -dc ${ARGN} "${source}" -o "${output}" VERBATIM)
  target_sources(brickfft-test-gpu PRIVATE "${output}")
endfunction()

set(as_fatbin -fatbin -gencode arch=compute_80,code=lto_80)
build_callbacks("${stem}.fatbin" ${as_fatbin})
build_callbacks("${stem}_misnamed.fatbin" ${as_fatbin} -Dbfft_load=misnamed)
build_callbacks("${stem}.ltoir" -dlto -ltoir -arch=sm_80)

bfft_add_test_sources(brickfft-test-gpu ltoir_test.cpp)
set_property(SOURCE ltoir_test.cpp PROPERTY COMPILE_DEFINITIONS CALLBACKS_SOURCE="${source}")
add_gpu_test(cuda LtoIrLinking brickfft-test-gpu LtoIrLinking.*)
