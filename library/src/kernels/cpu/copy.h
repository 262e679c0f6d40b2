/* A pass whose line is a COPY. */
#ifndef BFFT_KERNELS_CPU_COPY_H
#define BFFT_KERNELS_CPU_COPY_H

#include "kernels/cpu/fft.h"
#include "kernels/cpu/span.h"

/* A patch, and its transpose. */
#define BFFT_CPU_PATCH_BYTES INT64_C(16384)
#define BFFT_CPU_COPY_SCRATCH_BYTES (2 * BFFT_CPU_PATCH_BYTES)

typedef struct bfft_cpu_copy {
    const bfft_pass *pass;
    const bfft_cpu_kernels *kernels;
    bfft_cpu_side sides[2]; /* the load, then the store */
    bfft_cpu_twiddles twiddles[2];
    int box_count;
    struct bfft_cpu_box *boxes;
    int64_t patch_count;
    bool stream;
} bfft_cpu_copy;

bfft_status bfft_cpu_copy_init(bfft_cpu_copy *copy, const bfft_cpu_context *context,
                               const bfft_pass *pass, bool stream);
/* Copies patches [first, end). `origin` gives the coordinates that the caller loops over. */
void bfft_cpu_copy_run(const bfft_cpu_copy *copy, const bfft_cpu_memory *from,
                       const bfft_cpu_memory *to, const int64_t *origin, int64_t first, int64_t end,
                       char *scratch);

#endif
