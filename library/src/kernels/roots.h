/* Roots of unity, and the tables of Bluestein's algorithm, in more than double precision. */
#ifndef BFFT_KERNELS_ROOTS_H
#define BFFT_KERNELS_ROOTS_H

#include <brickfft/brickfft.h>
#include <stdbool.h>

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
/* k^2 modulo 2 n. */
int64_t bfft_chirp_exponent(int64_t k, int64_t n);

/* For many roots of one order, the product of two short tables' entries is much quicker. */
typedef struct bfft_root_tables {
    int64_t n;
    int bits;
    bfft_root *low, *high; /* NULL if so few roots are wanted that each is computed by itself */
} bfft_root_tables;

bfft_status bfft_root_tables_make(bfft_root_tables *tables, int64_t n, int64_t wanted);
/* With tables, 0 <= k < n. */
bfft_root bfft_root_tables_at(const bfft_root_tables *tables, int64_t k);
void bfft_root_tables_free(bfft_root_tables *tables);

/* Rounds a value into element `index` of an array of interleaved complex numbers. */
void bfft_root_store(void *table, bfft_precision precision, int64_t index, bfft_root value);

/* Bluestein's algorithm for a transform of length n, of which only the first `inputs` values are
 * not 0, and only the first `outputs` are wanted. */
typedef struct bfft_convolution {
    int64_t n, inputs, outputs;
    int64_t m; /* at least inputs + outputs - 1, and not rough */
    bool backward;
} bfft_convolution;

/* The transform is: multiply by the chirp (backward, its conjugate), pad with zeros to m, transform
 * forward, multiply by this spectrum (which includes 1 / m), transform backward, and multiply by
 * the chirp again. Writes m interleaved complex numbers. */
bfft_status bfft_root_chirp_spectrum(void *table, bfft_precision precision,
                                     const bfft_convolution *convolution);

#endif
