include("${CMAKE_CURRENT_LIST_DIR}/../programs/expect.cmake")

if(VENDOR STREQUAL nvtx)
  run(0 ${CMAKE_COMMAND} -E env "NVTX_INJECTION64_PATH=${PROFILER}"
    ${BENCH} 8x8 --verify --rounds 1)
else()
  get_filename_component(folder "${PROFILER}" DIRECTORY)
  run(0 ${CMAKE_COMMAND} -E env "LD_LIBRARY_PATH=${folder}:${SIMULATOR}:$ENV{LD_LIBRARY_PATH}"
    ${BENCH} 8 --devices hip:0 --option "cache_dir=${SCRATCH}" --verify --rounds 1)
endif()
string(REGEX MATCH "ranges left open: .*" last "${err}")
string(SUBSTRING "${err}" 0 1000 first)
expect_match(first "${VENDOR} 0 bfft_execute\n${VENDOR} 1 transform")
expect_match(last "^ranges left open: 0")
