# Whatever links this must have the library's objects in it, and not its shared library.
add_library(test_ledger OBJECT ledger.cpp)
target_include_directories(test_ledger PUBLIC ..)
target_link_options(test_ledger INTERFACE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free)

add_executable(brickfft-test-internal graph_rules.cpp interpreter.cpp job.cpp planning.cpp walk.cpp)
target_compile_options(brickfft-test-internal PRIVATE -O1)
bfft_add_test_sources(brickfft-test-internal
  allocation_test.cpp crew_test.cpp geometry_test.cpp growth_test.cpp planner_test.cpp tables_test.cpp
  steps_test.cpp thresholds_test.cpp tuning_file_test.cpp)
target_link_options(brickfft-test-internal PRIVATE LINKER:--wrap=pthread_create,--wrap=write)
target_link_libraries(brickfft-test-internal PRIVATE test_ledger test_main brickfft_objects)
bfft_discover_tests(brickfft-test-internal)
