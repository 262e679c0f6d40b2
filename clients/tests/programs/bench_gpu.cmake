# The bench's GPU arguments, with the real compiler and on the simulator.
include("${CMAKE_CURRENT_LIST_DIR}/expect.cmake")

file(REMOVE_RECURSE "${SCRATCH}")
run(0 ${BENCH} 16x32 --compile-for ${ARCHITECTURE} --option "cache_dir=${SCRATCH}" --json)
expect_json(STREQUAL ${BACKEND}:0 devices 0)
expect_json(GREATER 0 kernels LENGTH)
expect_json(MATCHES "^bfft_" kernels 0 name)
expect_json(GREATER 0 kernels 0 registers)
expect_json(EQUAL 0 kernels 0 spill_bytes)
expect_json(GREATER_EQUAL 0 kernels 0 shared_bytes)
file(GLOB_RECURSE cached "${SCRATCH}/*")
expect_match(cached ".")
expect_json(EQUAL 8192 kernels 0 counted loaded_bytes)
expect_json(GREATER 0 kernels 0 counted resident_blocks)

# With a warm cache the compiler is not loaded, unless its file has changed.
function(expect_compiler_loaded loaded size)
  run(0 ${CMAKE_COMMAND} -E env LD_DEBUG=files ${ARGN} ${BENCH} ${size} --compile-for ${ARCHITECTURE}
    --option "cache_dir=${SCRATCH}")
  expect_match(out "counted .* loaded and .* stored, sector use .* bank conflicts .* resident")
  string(REGEX MATCH "calling init: [^\n]*(nvrtc|hiprtc|amdhip64)" found "${err}")
  if((loaded AND NOT found) OR (found AND NOT loaded))
    message(FATAL_ERROR "${size} ${ARGN}: the compiler should be loaded: ${loaded}; found: ${found}")
  endif()
endfunction()

expect_compiler_loaded(NO 16x32)
file(GLOB compilers "${SIMULATOR}/libnvrtc.so*" "${SIMULATOR}/libhiprtc.so*")
file(COPY ${compilers} DESTINATION "${SCRATCH}/copy")
set(with_copy "LD_LIBRARY_PATH=${SCRATCH}/copy:${SIMULATOR}")
expect_compiler_loaded(YES 16x32 ${with_copy})
expect_compiler_loaded(NO 16x32 ${with_copy})
expect_compiler_loaded(YES 16x20 ${with_copy})
file(GLOB copies "${SCRATCH}/copy/*")
foreach(copy ${copies})
  file(APPEND "${copy}" " ")
endforeach()
expect_compiler_loaded(YES 16x32 ${with_copy})

set(simulated_bench ${CMAKE_COMMAND} -E env "LD_LIBRARY_PATH=${SIMULATOR}" BFFT_SIM_DEVICES=2
  ${BENCH} --option "cache_dir=${SCRATCH}")
run(0 ${simulated_bench} 6x8 --kind r2c --devices ${BACKEND}:0,${BACKEND}:1,cpu --callbacks
  --verify --rounds 1)
expect_match(out "say nothing about hardware.*verify +passed")
run(0 ${simulated_bench} 3x8 --kind r2c --convolve real --axes coupled,dft --in-extents 2x8
  --devices ${BACKEND}:0 --verify --rounds 1)
run(1 ${simulated_bench} 8 --devices ${BACKEND}:2)
expect_match(err "BFFT_ERR_DEVICE")

string(TOUPPER ${BACKEND} vendor)
run(0 ${simulated_bench} --info)
expect_match(out "device 1: ${vendor} simulator, ${ARCHITECTURE}[^\n]*\n  compiler: [A-Za-z]+RTC")
run(0 ${CMAKE_COMMAND} -E env "LD_LIBRARY_PATH=${SIMULATOR}" BFFT_SIM_DEVICES=0 ${BENCH} --info)
expect_match(out "${vendor}: built for version [0-9]+\n  devices: none: .")
