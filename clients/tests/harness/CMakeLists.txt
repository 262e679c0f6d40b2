set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS probe_data.inc probe_body.inc)
file(READ probe_data.inc probe_data)
file(READ probe_body.inc probe_body)
configure_file(probe_text.h.in probe_text.h @ONLY)

# It links no BrickFFT: each program brings the library, or its objects.
add_library(test_harness STATIC bricks.cpp buffer.cpp check.cpp driver.cpp elements.cpp execution.cpp
  formats.cpp handles.cpp probe.cpp problem.cpp random_lists.cpp random_problem.cpp random_sides.cpp
  reference.cpp settings.cpp steps.cpp)
bfft_add_test_sources(test_harness testing.cpp)
target_compile_options(test_harness PRIVATE -O1)
target_include_directories(test_harness
  PUBLIC .. "${PROJECT_SOURCE_DIR}/library/include" PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(test_harness PUBLIC GTest::gtest PRIVATE fftw_reference ${CMAKE_DL_LIBS})

add_library(test_main OBJECT)
bfft_add_test_sources(test_main local_main.cpp)
target_link_libraries(test_main PUBLIC test_harness)
