# For AMD GPUs: cmake -B build --toolchain toolchain/hip.cmake
# Configuring fails if ROCm is not found: install it in /opt/rocm or /usr, or set ROCM_PATH.
set(BFFT_HIP ON CACHE STRING "Build the HIP back end: AUTO, ON or OFF")
set(BFFT_HIP_SAMPLES ON CACHE BOOL "Build the HIP sample with hipcc")
