/* Tables of roots of unity, and the cache through which plans share any table. */
#ifndef BFFT_KERNELS_CPU_TABLES_H
#define BFFT_KERNELS_CPU_TABLES_H

#include "base/pool.h"
#include "kernels/cpu/machine.h"
#include "kernels/roots.h"

#include <string.h>

/* What every part of a prepared pass is made with. */
typedef struct bfft_cpu_context {
    bfft_isa isa;
    const struct bfft_cpu_kernels *kernels;
    bfft_precision precision;
    bfft_cpu_caches caches;
    bfft_pool *pool;
} bfft_cpu_context;

/* The numbers that decide what a table holds. The cache adds the fill function, the size, and the
 * context's kernels, which stand for its instruction set and precision. */
typedef struct bfft_cpu_table_key {
    int64_t words[6];
} bfft_cpu_table_key;

/* A double, such as a scale, as a word of a key. */
static inline int64_t bfft_cpu_table_word(double value)
{
    int64_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

/* Finds a table that all plans of the process share, or makes it. It lives at least until the
 * context's pool is freed, and starts on a cache line. `fill` gets it zeroed. It runs under no
 * lock, so it may get other tables, but it must not keep pointers into them or into a pool. */
bfft_status bfft_cpu_table_get(const void **table, const bfft_cpu_context *context,
                               bfft_cpu_table_key key, int64_t bytes,
                               bfft_status (*fill)(void *table, const void *arguments),
                               const void *arguments);

/* Tables that no plan uses are kept up to this many bytes, for a plan that is made again. */
#define BFFT_CPU_IDLE_TABLE_BYTES (INT64_C(8) << 20)
/* Frees those tables, and returns how many bytes they had. */
int64_t bfft_cpu_tables_free_idle(void);
/* Those that were got for that pool, and never for another, are not to be kept. */
void bfft_cpu_tables_abandon(const bfft_pool *holder);
/* Adds the tables that were got for that pool. */
bfft_status bfft_cpu_table_tally_add(bfft_cpu_table_tally *tally, const bfft_pool *holder);

/* Any power of one root, from two tables of about the square root of its order. A product is far
 * quicker than a sine, and exact enough to be rounded once. */
typedef struct bfft_cpu_exact_roots {
    int shift;
    bfft_root *coarse, *fine;
} bfft_cpu_exact_roots;

bfft_status bfft_cpu_exact_roots_init(bfft_cpu_exact_roots *roots, bfft_pool *pool, int64_t period,
                                      bool backward);

/* 0 <= power < period. */
static inline bfft_root bfft_cpu_exact_root(const bfft_cpu_exact_roots *roots, int64_t power)
{
    return bfft_root_multiply(roots->coarse[power >> roots->shift],
                              roots->fine[power & ((INT64_C(1) << roots->shift) - 1)]);
}

typedef struct bfft_cpu_complex {
    double re, im;
} bfft_cpu_complex;

/* The same in double precision, for use while a pass runs. */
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

typedef double bfft_cpu_pair __attribute__((vector_size(2 * sizeof(double))));

/* A complex value, the error of its rounding, and the value times i. */
typedef struct bfft_cpu_coarse_step {
    bfft_cpu_pair value, error, turned;
} bfft_cpu_coarse_step;

/* Two copies of a real part less 1, and two of the imaginary part. */
typedef struct bfft_cpu_fine_step {
    bfft_cpu_pair re, im;
} bfft_cpu_fine_step;

/* Any power of one root times a scale, for filling a table. It is as bfft_cpu_twiddles, but the
 * fine steps are so short, and the coarse ones so exact, that a value is off by little more than
 * its own rounding. That takes a few operations in double precision. */
typedef struct bfft_cpu_circle {
    int shift;
    bfft_cpu_coarse_step *coarse;
    bfft_cpu_fine_step *fine;
} bfft_cpu_circle;

bfft_status bfft_cpu_circle_init(bfft_cpu_circle *circle, int64_t period, bool backward,
                                 long double scale);
void bfft_cpu_circle_free(bfft_cpu_circle *circle);

/* A complex number as the sum of two, of which the second is small. */
typedef struct bfft_cpu_sum {
    bfft_cpu_pair large, small;
} bfft_cpu_sum;

/* 0 <= power < period. */
static inline bfft_cpu_sum bfft_cpu_circle_at(bfft_cpu_circle circle, int64_t power)
{
    const bfft_cpu_coarse_step *a = &circle.coarse[power >> circle.shift];
    const bfft_cpu_fine_step *b = &circle.fine[power & ((INT64_C(1) << circle.shift) - 1)];
    return (bfft_cpu_sum){a->value, a->error + (a->value * b->re + a->turned * b->im)};
}

/* These write element `index` of an array of interleaved complex numbers. */
static inline void bfft_cpu_pair_store(void *table, bfft_precision precision, int64_t index,
                                       bfft_cpu_pair value)
{
    if (precision == BFFT_F64) {
        ((double *)table)[2 * index] = value[0];
        ((double *)table)[2 * index + 1] = value[1];
    } else {
        ((float *)table)[2 * index] = (float)value[0];
        ((float *)table)[2 * index + 1] = (float)value[1];
    }
}

static inline void bfft_cpu_circle_store(void *table, bfft_precision precision, int64_t index,
                                         bfft_cpu_circle circle, int64_t power)
{
    bfft_cpu_sum root = bfft_cpu_circle_at(circle, power);
    bfft_cpu_pair_store(table, precision, index, root.large + root.small);
}

/* The rest make interleaved complex numbers in the context's precision, starting on a cache line.
 * These are the plan's own. */
bfft_status bfft_cpu_new_table(void **table, const bfft_cpu_context *context, int64_t count);
/* Bluestein's chirp for length n, scaled, and then zeros up to `count`. */
bfft_status bfft_cpu_make_chirp(void **table, const bfft_cpu_context *context, int64_t n,
                                int64_t count, double scale);
/* exp(-2 pi i k / length) from k = first on, for an even real line; halved for R2C. */
bfft_status bfft_cpu_make_pair_roots(void **table, const bfft_cpu_context *context,
                                     const bfft_line *line, int64_t first, int64_t count);

/* These are shared. With `split` they are padded to whole vectors, and have been through the
 * kernels' split_table. The first is Bluestein's chirp for length n, scaled. */
bfft_status bfft_cpu_get_chirp(const void **table, const bfft_cpu_context *context, int64_t n,
                               double scale, bool split);
/* exp(-2 pi i k / length) for an even real line, halved for R2C. k goes up to length / 4, from 0,
 * or with `split` from 1. */
bfft_status bfft_cpu_get_pair_roots(const void **table, const bfft_cpu_context *context,
                                    const bfft_line *line, bool split);

#endif
