# For NVIDIA GPUs: cmake -B build --toolchain toolchain/cuda.cmake
# Configuring fails if the toolkit is not found: put nvcc on the PATH, or set CUDA_HOME.
set(BFFT_CUDA ON CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
set(BFFT_CUDA_SAMPLES ON CACHE BOOL "Build the CUDA sample with nvcc")
