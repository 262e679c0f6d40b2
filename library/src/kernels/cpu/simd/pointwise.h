/* Arithmetic on a block in work memory, other than butterflies: scales, products, twiddles, and the
 * steps that make a real line of a complex one. */
#ifndef BFFT_KERNELS_CPU_SIMD_POINTWISE_H
#define BFFT_KERNELS_CPU_SIMD_POINTWISE_H

#include "kernels/cpu/simd/values.h"

#define MAX_FINE_TWIDDLES 64
#define ROOT_RE(l) (bfft_real) roots[l].re
#define ROOT_IM(l) (bfft_real) roots[l].im

static void clear_values(bfft_cpu_values values, int64_t count, int vectors)
{
    const bfft_lane zero = {0};
    for (int64_t p = 0; p < count; p++) {
        char *at = values.work + values.slots[p];
        store_vector(at, zero);
        store_vector(at + (vectors - 1) * VECTOR_BYTES, zero);
    }
}

static void scale_values(bfft_cpu_values values, int64_t count, double scale)
{
    for (int64_t p = 0; p < count; p++) {
        char *at = values.work + values.slots[p];
        store_vector(at, load_vector(at) * (bfft_real)scale);
    }
}

static void multiply_by_table(bfft_cpu_values to, bfft_cpu_values from, int64_t count,
                              const void *table)
{
    for (int64_t p = 0; p < count; p++)
        put(to, p, times_scalar(get(from, p), (const bfft_real *)table + 2 * p));
}

static void multiply_values(bfft_cpu_values to, bfft_cpu_values from, bfft_cpu_values by,
                            int64_t count)
{
    for (int64_t p = 0; p < count; p++)
        put(to, p, times(get(from, p), get(by, p)));
}

static void multiply_values_by_reals(bfft_cpu_values to, bfft_cpu_values from, bfft_cpu_values by,
                                     int64_t count)
{
    for (int64_t p = 0; p < count; p++)
        put(to, p, times_reals(get(from, p), load_vector(by.work + by.slots[p])));
}

static void multiply_reals(bfft_cpu_values to, bfft_cpu_values from, bfft_cpu_values by,
                           int64_t count)
{
    for (int64_t p = 0; p < count; p++)
        store_vector(to.work + to.slots[p],
                     load_vector(from.work + from.slots[p]) * load_vector(by.work + by.slots[p]));
}

BFFT_INLINE point look_up_twiddles(const bfft_cpu_twiddles *twiddles, const int64_t *x, int64_t p)
{
    bfft_cpu_complex roots[LANES];
    UNROLLED
    for (int l = 0; l < LANES; l++)
        roots[l] = bfft_cpu_twiddle(twiddles, p * x[LINE_OF_LANE(l)]);
    return (point){{EACH_LANE(ROOT_RE)}, {EACH_LANE(ROOT_IM)}};
}

BFFT_INLINE point find_twiddles(const bfft_cpu_twiddles *twiddles, const int64_t *x,
                                const void *ratios, int64_t p)
{
    if (!ratios)
        return look_up_twiddles(twiddles, x, p);
    bfft_cpu_complex root = bfft_cpu_twiddle(twiddles, p * x[0]);
    point first = broadcast((const bfft_real[]){(bfft_real)root.re, (bfft_real)root.im});
    point change = times(first, load_point((const char *)ratios + p * POINT_BYTES));
    return (point){first.re + change.re, first.im + change.im};
}

/* Looking up is scalar work, so only two short series are looked up, and the rest are products. */
static void twiddle_values(bfft_cpu_values values, int64_t count, const bfft_cpu_twiddles *twiddles,
                           const int64_t *x, const void *ratios, bfft_cpu_prefetch *prefetch)
{
    point fine[MAX_FINE_TWIDDLES];
    int64_t run = 1;
    while (run * run < count && run < MAX_FINE_TWIDDLES)
        run *= 2;
    for (int64_t p = 0; p < run; p++)
        fine[p] = find_twiddles(twiddles, x, ratios, p);
    lookahead ahead = start_lookahead(prefetch, run);
    for (int64_t start = 0; start < count; start += run) {
        look_ahead(&ahead);
        point coarse = find_twiddles(twiddles, x, ratios, start);
        for (int64_t p = 0, end = count - start < run ? count - start : run; p < end; p++)
            put(values, start + p, times(get(values, start + p), times(coarse, fine[p])));
    }
    end_lookahead(&ahead, count);
}

static void tabulate_twiddles(void *table, int64_t count, const bfft_cpu_twiddles *twiddles,
                              int64_t x)
{
    for (int64_t p = 0; p < count; p++) {
        bfft_cpu_complex root = bfft_cpu_twiddle(twiddles, p * x);
        ((bfft_real *)table)[2 * p] = (bfft_real)root.re;
        ((bfft_real *)table)[2 * p + 1] = (bfft_real)root.im;
    }
}

/* Both take positions k and half - k, and give the same two. */
BFFT_INLINE void untangle_pair(point *a, point *b, point halved_root)
{
    point even = {(a->re + b->re) * (bfft_real)0.5, (a->im - b->im) * (bfft_real)0.5};
    point odd = times((point){a->im + b->im, b->re - a->re}, halved_root);
    *a = (point){even.re + odd.re, even.im + odd.im};
    *b = (point){even.re - odd.re, odd.im - even.im};
}

BFFT_INLINE void tangle_pair(point *a, point *b, point root)
{
    point even = {a->re + b->re, a->im - b->im};
    /* With its parts swapped, this is (a - conj b) times the conjugate root. */
    point odd = times((point){a->im + b->im, a->re - b->re}, root);
    *a = (point){even.re - odd.re, even.im + odd.im};
    *b = (point){even.re + odd.re, odd.im - even.im};
}

/* Half a spectrum is in a block, or else in rows. */
BFFT_INLINE point get_mode(bfft_cpu_values values, const bfft_cpu_rows *rows, int64_t k)
{
    return rows ? split(load_point(rows->base + rows->offsets[k])) : get(values, k);
}

BFFT_INLINE void put_mode(bfft_cpu_values values, const bfft_cpu_rows *rows, int64_t k, point value)
{
    if (rows)
        store_point(rows->base + rows->offsets[k], interleave(value));
    else
        put(values, k, value);
}

BFFT_INLINE void untangle_block(bfft_cpu_values values, const bfft_cpu_rows *to, int64_t half,
                                const bfft_real *roots)
{
    const bfft_lane zero = {0};
    point ends = get(values, 0);
    put_mode(values, to, 0, (point){ends.re + ends.im, zero});
    put_mode(values, to, half, (point){ends.re - ends.im, zero});
    for (int64_t k = 1; 2 * k <= half; k++) {
        point a = get(values, k), b = get(values, half - k);
        untangle_pair(&a, &b, broadcast(roots + 2 * k));
        put_mode(values, to, k, a);
        put_mode(values, to, half - k, b);
    }
}

BFFT_INLINE void tangle_block(bfft_cpu_values to, bfft_cpu_values from, const bfft_cpu_rows *rows,
                              int64_t half, const bfft_real *roots)
{
    bfft_lane first = get_mode(from, rows, 0).re, last = get_mode(from, rows, half).re;
    put(to, 0, (point){first + last, first - last});
    for (int64_t k = 1; 2 * k <= half; k++) {
        point a = get_mode(from, rows, k), b = get_mode(from, rows, half - k);
        tangle_pair(&a, &b, broadcast(roots + 2 * k));
        put(to, k, a);
        put(to, half - k, b);
    }
}

static void untangle(bfft_cpu_values values, int64_t half, const void *roots)
{
    untangle_block(values, NULL, half, roots);
}

static void untangle_to_rows(bfft_cpu_rows to, bfft_cpu_values from, int64_t half,
                             const void *roots)
{
    untangle_block(from, &to, half, roots);
}

static void tangle(bfft_cpu_values to, bfft_cpu_values from, int64_t half, const void *roots)
{
    tangle_block(to, from, NULL, half, roots);
}

static void tangle_from_rows(bfft_cpu_values to, bfft_cpu_rows from, int64_t half,
                             const void *roots)
{
    tangle_block(to, to, &from, half, roots);
}

static void mirror(bfft_cpu_values values, int64_t length)
{
    const bfft_lane zero = {0};
    put(values, 0, (point){get(values, 0).re, zero});
    if (length % 2 == 0)
        put(values, length / 2, (point){get(values, length / 2).re, zero});
    for (int64_t k = 1; 2 * k < length; k++) {
        point value = get(values, k);
        put(values, length - k, (point){value.re, -value.im});
    }
}

#endif
