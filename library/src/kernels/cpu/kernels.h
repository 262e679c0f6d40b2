/* The inner loops, as a table for each instruction set and precision. simd/ fills the tables.
 *
 * A "block" is as many lines as a vector has lanes. In work memory, each of its positions is a
 * vector of real parts and then one of imaginary parts, at a byte offset called its "slot". */
#ifndef BFFT_KERNELS_CPU_KERNELS_H
#define BFFT_KERNELS_CPU_KERNELS_H

#include "kernels/cpu/cpu.h"
#include "kernels/cpu/prefetch.h"
#include "kernels/cpu/tables.h"

#include <stddef.h>

#define BFFT_CPU_MAX_LANES 16
/* Up to the first, every radix has its own code. Primes up to the second share theirs. */
#define BFFT_CPU_MAX_SMALL_RADIX 16
#define BFFT_CPU_MAX_RADIX 127
#define BFFT_CPU_RESULTS_AT_ONCE 2

/* Blocks that lie one after another in work memory. */
typedef struct bfft_cpu_blocks {
    char *work;
    int64_t pitch;
    int64_t count;
} bfft_cpu_blocks;

/* Neighbouring lines in memory: position p of block b is at base + b * step + offsets[p]. */
typedef struct bfft_cpu_rows {
    char *base;
    const ptrdiff_t *offsets;
    int64_t step;
} bfft_cpu_rows;

/* One step of decimation in time: joins `radix` transforms of `span` points each, in place. */
typedef struct bfft_cpu_round {
    int radix;
    int64_t length, span;
    int64_t leg;                /* bytes between the inputs of a butterfly */
    const int32_t *slots;       /* of the results, in natural order */
    const int32_t *input_slots; /* of the inputs of the first round */
    const void *twiddles;       /* radix - 1 for each position in the span, times `scale` */
    double scale;
    /* Of a large prime: root j * k, for each group of results k and then each input j, from 1. */
    const void *roots;
} bfft_cpu_round;

typedef void (*bfft_cpu_round_fn)(const bfft_cpu_round *round, const bfft_cpu_blocks *blocks,
                                  const bfft_cpu_rows *rows, bfft_cpu_prefetch *prefetch);

/* The large primes have only the first three. */
typedef struct bfft_cpu_radix {
    bfft_cpu_round_fn first, first_from_rows;
    bfft_cpu_round_fn later, last_to_rows;
    bfft_cpu_round_fn only_to_rows; /* without twiddles; may be NULL */
    /* See fold.h. Each "block" is a line, and `leg` parts the blocks that it turns into. */
    bfft_cpu_round_fn fold;
} bfft_cpu_radix;

/* `count` positions, `step` bytes apart in memory, to or from their slots. */
typedef struct bfft_cpu_move {
    bfft_cpu_blocks blocks;
    const int32_t *slots;
    int64_t count, step;
    char *lines[BFFT_CPU_MAX_LANES]; /* of the first block */
    int64_t advance;                 /* from the lines of a block to those of the next */
    bfft_cpu_prefetch *prefetch;
} bfft_cpu_move;

typedef enum bfft_cpu_access {
    BFFT_ACCESS_ROWS,     /* lines are neighbours, from lines[0] on */
    BFFT_ACCESS_REVERSED, /* the same, towards lower addresses */
    BFFT_ACCESS_COLUMNS,  /* positions are neighbours */
    BFFT_ACCESS_SCATTERED,
    BFFT_ACCESS_COUNT
} bfft_cpu_access;

typedef void (*bfft_cpu_move_fn)(const bfft_cpu_move *move);

/* Pieces of rows on their way to memory. The part of a piece that does not fill a cache line can
 * be carried over to the next piece of its row, so that rows of any alignment are streamed. */
typedef struct bfft_cpu_pieces {
    char *to;
    const ptrdiff_t *offsets; /* of each row, from `to` */
    char *from;               /* a cache line before each source is spare */
    int64_t from_step;
    int64_t count, bytes;
    char *carry; /* a cache line for each row */
    bool carry_in, carry_out;
    const char *dropped; /* a row that goes here is left out */
} bfft_cpu_pieces;

/* The positions of one block. */
typedef struct bfft_cpu_values {
    char *work;
    const int32_t *slots;
} bfft_cpu_values;

typedef enum bfft_cpu_product {
    BFFT_COMPLEX_BY_COMPLEX,
    BFFT_COMPLEX_BY_REAL,
    BFFT_REAL_BY_REAL,
    BFFT_PRODUCT_COUNT
} bfft_cpu_product;

/* to[p] = from[p] times a real in memory. Those are `step` bytes apart along each line. */
typedef struct bfft_cpu_stored_product {
    bfft_cpu_values to, from;
    int64_t count, step;
    char *lines[BFFT_CPU_MAX_LANES];
} bfft_cpu_stored_product;

/* On one line of interleaved complex numbers. Only `multiply` works in place. */
typedef struct bfft_cpu_dense_kernels {
    /* Puts a table in the form that these kernels read; `count` is a multiple of the lanes. */
    void (*split_table)(void *table, int64_t count);
    /* Rounds `count` up to whole vectors. */
    void (*multiply)(char *to, const char *from, int64_t count, const void *table, bool swap_input,
                     bool swap_result);
    /* As those for blocks, but the roots start at k = 1. */
    void (*untangle)(char *to, const char *from, int64_t half, const void *roots,
                     bfft_cpu_prefetch *prefetch);
    void (*tangle)(char *to, const char *from, int64_t half, const void *roots,
                   bfft_cpu_prefetch *prefetch);
    void (*mirror)(char *to, const char *from, int64_t length);
    /* From reals, and to them. */
    void (*widen)(char *to, const char *from, int64_t length);
    void (*narrow)(char *to, const char *from, int64_t length);
} bfft_cpu_dense_kernels;

typedef struct bfft_cpu_kernels {
    int64_t lanes;
    int64_t vector_bytes;
    bfft_cpu_radix radices[BFFT_CPU_MAX_SMALL_RADIX + 1], large_primes;
    bfft_cpu_move_fn load[2][BFFT_ACCESS_COUNT]; /* complex, then real */
    bfft_cpu_move_fn store[2][BFFT_ACCESS_COUNT];
    /* A copy whose whole cache lines bypass the cache, and the fence that must follow streaming. */
    void (*stream)(char *to, const char *from, int64_t bytes);
    void (*stream_pieces)(const bfft_cpu_pieces *pieces);
    void (*fence)(void);

    /* Sets so many vectors, 1 or 2, at each slot to 0. */
    void (*clear)(bfft_cpu_values values, int64_t count, int vectors);
    /* Multiplies the vector at each slot by a number. */
    void (*scale)(bfft_cpu_values values, int64_t count, double factor);
    /* to[p] = from[p] * table[p], the table holding complex scalars. */
    void (*multiply_by_table)(bfft_cpu_values to, bfft_cpu_values from, int64_t count,
                              const void *table);
    void (*multiply[BFFT_PRODUCT_COUNT])(bfft_cpu_values to, bfft_cpu_values from,
                                         bfft_cpu_values by, int64_t count);
    /* For complex values, then real ones. There are only those for rows and for columns. */
    void (*multiply_by_stored[2][BFFT_ACCESS_COUNT])(const bfft_cpu_stored_product *product);
    /* Multiplies position p of line l by twiddle p * x[l]. `ratios`, if any, is a split table of
     * twiddle p * (x[l] - x[0]), less 1, which saves most of the looking up. */
    void (*twiddle)(bfft_cpu_values values, int64_t count, const bfft_cpu_twiddles *twiddles,
                    const int64_t *x, const void *ratios, bfft_cpu_prefetch *prefetch);
    void (*tabulate_twiddles)(void *table, int64_t count, const bfft_cpu_twiddles *twiddles,
                              int64_t x);
    /* Between the transform of 2 * half reals, taken in pairs, and positions 0 to half of their
     * spectrum. `roots` holds exp(-pi i k / half) for k up to half / 2; halved, to untangle. */
    void (*untangle)(bfft_cpu_values values, int64_t half, const void *roots);
    void (*tangle)(bfft_cpu_values to, bfft_cpu_values from, int64_t half, const void *roots);
    /* The same, with the spectrum in the rows of one block. */
    void (*untangle_to_rows)(bfft_cpu_rows to, bfft_cpu_values from, int64_t half,
                             const void *roots);
    void (*tangle_from_rows)(bfft_cpu_values to, bfft_cpu_rows from, int64_t half,
                             const void *roots);
    /* Makes a whole spectrum of odd length from its first half. */
    void (*mirror)(bfft_cpu_values values, int64_t length);

    bfft_cpu_dense_kernels dense;
    const struct bfft_cpu_format_kernels *formats; /* see convert.h */
    const struct bfft_cpu_trig_kernels *trig;      /* see trig_kernels.h */
    const struct bfft_cpu_odd_kernels *odd;        /* see odd.h */
} bfft_cpu_kernels;

static inline const bfft_cpu_radix *bfft_cpu_radix_of(const bfft_cpu_kernels *kernels, int radix)
{
    return radix > BFFT_CPU_MAX_SMALL_RADIX ? &kernels->large_primes : &kernels->radices[radix];
}

const bfft_cpu_kernels *bfft_cpu_kernels_for(bfft_isa isa, bfft_precision precision);

#endif
