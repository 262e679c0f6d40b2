/* Any power of one root of unity, from two tables of about the square root of its order. */
#ifndef BFFT_KERNELS_CPU_TWIDDLES_H
#define BFFT_KERNELS_CPU_TWIDDLES_H

#include "base/pool.h"
#include "kernels/pass.h"

typedef struct bfft_cpu_complex {
    double re, im;
} bfft_cpu_complex;

typedef struct bfft_cpu_twiddles {
    int64_t period;
    int shift;
    bfft_cpu_complex *coarse;
    bfft_cpu_complex *fine; /* less 1, so that a product is about as exact as one entry */
} bfft_cpu_twiddles;

bfft_status bfft_cpu_twiddles_init(bfft_cpu_twiddles *twiddles, bfft_pool *pool, int64_t period,
                                   bool backward);

static inline bfft_cpu_complex bfft_cpu_twiddle(const bfft_cpu_twiddles *twiddles, int64_t power)
{
    if ((uint64_t)power >= (uint64_t)twiddles->period)
        power = (power % twiddles->period + twiddles->period) % twiddles->period;
    bfft_cpu_complex a = twiddles->coarse[power >> twiddles->shift];
    bfft_cpu_complex b = twiddles->fine[power & ((INT64_C(1) << twiddles->shift) - 1)];
    return (bfft_cpu_complex){a.re + (a.re * b.re - a.im * b.im),
                              a.im + (a.re * b.im + a.im * b.re)};
}

#endif
