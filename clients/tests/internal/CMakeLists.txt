add_executable(brickfft-test-internal graph_rules.cpp interpreter.cpp job.cpp walk.cpp)
target_compile_options(brickfft-test-internal PRIVATE -O1)
bfft_add_test_sources(brickfft-test-internal
  allocation_test.cpp geometry_test.cpp planner_test.cpp thresholds_test.cpp)
target_link_libraries(brickfft-test-internal PRIVATE test_main brickfft_objects)
target_link_options(brickfft-test-internal PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free)
bfft_discover_tests(brickfft-test-internal)
