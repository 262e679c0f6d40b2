# What brickfft.torch and brickfft.jax call. It needs neither of them, nor Python: XLA runs its
# handlers on threads that do not hold the GIL.
add_library(brickfft_frameworks MODULE
  arrays.c
  lent_plans.c
  xla.c
)
target_include_directories(brickfft_frameworks PRIVATE "${PROJECT_SOURCE_DIR}/library/src")
target_link_libraries(brickfft_frameworks PRIVATE brickfft Threads::Threads)
set_target_properties(brickfft_frameworks PROPERTIES C_VISIBILITY_PRESET hidden)
if(SKBUILD)
  bfft_set_run_path(brickfft_frameworks "$ORIGIN")
  install(TARGETS brickfft_frameworks LIBRARY DESTINATION brickfft)
endif()
