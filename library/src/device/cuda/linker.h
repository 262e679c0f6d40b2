/* Joining a kernel and its callbacks, all as LTO-IR, with nvJitLink. */
#ifndef BFFT_DEVICE_CUDA_LINKER_H
#define BFFT_DEVICE_CUDA_LINKER_H

#include "device/cuda/parts.h"

/* What is made for a GPU. */
typedef struct bfft_cuda_output {
    char option[32]; /* names the architecture to both NVRTC and nvJitLink */
    bool ptx;        /* that architecture is earlier than the GPU's, so a cubin would not run */
} bfft_cuda_output;

/* Opens the linker, and appends its version and options. */
bfft_status bfft_cuda_linker_identify(bfft_identity *identity);
/* The caller frees the image and the assembler's log, after a failure too. */
bfft_status bfft_cuda_link(const bfft_compile_job *job, const bfft_cuda_output *output,
                           bfft_bytes kernel, bfft_bytes *image, char **log);

#endif
