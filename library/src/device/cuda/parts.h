/* What the files of the CUDA back end share. */
#ifndef BFFT_DEVICE_CUDA_PARTS_H
#define BFFT_DEVICE_CUDA_PARTS_H

#include "device/backend.h"

#define BFFT_CUDA_TARGET                                                                           \
    .backend = BFFT_CUDA, .max_launch_threads = INT64_MAX, .bounds_blocks = true

extern const bfft_vendor_parts bfft_cuda_parts;
extern const bfft_compiler bfft_cuda_compiler;

#endif
