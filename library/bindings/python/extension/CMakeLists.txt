# The module brickfft._core. It keeps to the stable ABI, so one wheel serves Python 3.10 and later.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)

add_library(brickfft_python MODULE
  arguments.c
  bricks.c
  cache.c
  errors.c
  module.c
  touches.c
  transform.c
)
target_include_directories(brickfft_python PRIVATE "${PROJECT_SOURCE_DIR}/library/src")
target_link_libraries(brickfft_python PRIVATE brickfft m Python::Module Python::NumPy)
set_target_properties(brickfft_python PROPERTIES
  OUTPUT_NAME _core PREFIX "" C_VISIBILITY_PRESET hidden)
# A Python that is built without the GIL has no stable ABI.
if(SKBUILD_SABI_COMPONENT)
  target_compile_definitions(brickfft_python PRIVATE Py_LIMITED_API=0x030A0000)
  set_target_properties(brickfft_python PROPERTIES SUFFIX .abi3.so)
endif()
bfft_set_run_path(brickfft_python "$ORIGIN")
install(TARGETS brickfft_python LIBRARY DESTINATION brickfft)
