/* A complex transform of blocks in work memory, of a length that is not rough. */
#ifndef BFFT_KERNELS_CPU_FFT_H
#define BFFT_KERNELS_CPU_FFT_H

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/machine.h"

#define BFFT_CPU_MAX_STAGES 24

/* What every part of a prepared pass is made with. */
typedef struct bfft_cpu_context {
    const bfft_cpu_kernels *kernels;
    bfft_precision precision;
    bfft_cpu_caches caches;
    bfft_pool *pool;
} bfft_cpu_context;

/* It runs forward. Reversing the inputs, as the backward slots do, makes it run backward. */
typedef struct bfft_cpu_fft {
    const bfft_cpu_kernels *kernels;
    int64_t length;
    int64_t bytes; /* of a block */
    int stage_count;
    bfft_cpu_stage *stages;
    int32_t *forward_slots, *backward_slots; /* of the inputs */
    int32_t *slots;                          /* of the results, and of one spare position */
    double unapplied_scale;                  /* left to the caller, for want of twiddles */
} bfft_cpu_fft;

bfft_status bfft_cpu_fft_init(bfft_cpu_fft *fft, const bfft_cpu_context *context, int64_t length,
                              double scale);
/* The length of at least `minimum` that is the quickest to transform. */
int64_t bfft_cpu_fft_fast_length(int64_t minimum);

/* Without `from`, the inputs are in their slots; without `to`, the results stay in theirs. Rows
 * need the kernel of that name, and `to` a second stage. */
void bfft_cpu_fft_run(const bfft_cpu_fft *fft, const bfft_cpu_blocks *blocks,
                      const bfft_cpu_rows *from, const bfft_cpu_rows *to, bool streamed,
                      bfft_cpu_prefetch *prefetch);

static inline const bfft_cpu_radix *bfft_cpu_fft_radix(const bfft_cpu_fft *fft, int stage)
{
    return &fft->kernels->radices[fft->stages[stage].radix];
}

#endif
