/* What a kernel asks of a GPU's memory, counted from its schedule. Nothing here is a time. */
#ifndef BFFT_KERNELS_GPU_COUNTS_H
#define BFFT_KERNELS_GPU_COUNTS_H

#include "kernels/gpu/kernel.h"

/* `registers` are those of a thread, as the compiler reports them. */
bfft_status bfft_gpu_kernel_count(bfft_kernel_counts *counts, const bfft_gpu_kernel *kernel,
                                  const bfft_launch *launch, const bfft_gpu_target *target,
                                  int64_t registers);

#endif
