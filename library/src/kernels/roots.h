/* Roots of unity, and the tables of Bluestein's algorithm, in more than double precision. */
#ifndef BFFT_KERNELS_ROOTS_H
#define BFFT_KERNELS_ROOTS_H

#include <brickfft/brickfft.h>

typedef struct bfft_root {
    long double re, im;
} bfft_root;

static inline bfft_root bfft_root_multiply(bfft_root a, bfft_root b)
{
    return (bfft_root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* exp(-2 pi i k / n), for any k. Exact on the axes, and symmetric about them. */
bfft_root bfft_root_of_unity(int64_t k, int64_t n);
/* exp(-pi i k^2 / n). */
bfft_root bfft_root_chirp(int64_t k, int64_t n);
/* Rounds a value into element `index` of an array of interleaved complex numbers. */
void bfft_root_store(void *table, bfft_precision precision, int64_t index, bfft_root value);

/* A forward transform of length n is: multiply by the chirp, pad with zeros to m >= 2n - 1,
 * transform forward, multiply by this spectrum (which includes 1 / m), transform backward, and
 * multiply the first n values by the chirp. Writes m interleaved complex numbers; m is not rough.
 */
bfft_status bfft_root_chirp_spectrum(void *table, bfft_precision precision, int64_t n, int64_t m);

#endif
