/* Multiplies a block by real numbers where they lie in memory. They go from there to the product in
 * registers, so they take no block of their own in the first cache. */
#ifndef BFFT_KERNELS_CPU_SIMD_PRODUCTS_H
#define BFFT_KERNELS_CPU_SIMD_PRODUCTS_H

#include "kernels/cpu/simd/values.h"

BFFT_INLINE void multiply_position(bfft_cpu_values to, bfft_cpu_values from, int64_t p,
                                   bfft_lane factor, bool real)
{
    if (real)
        store_vector(to.work + to.slots[p], load_vector(from.work + from.slots[p]) * factor);
    else
        put(to, p, times_reals(get(from, p), factor));
}

BFFT_INLINE void multiply_by_rows(const bfft_cpu_stored_product *product, bool real)
{
    const bfft_cpu_values to = product->to, from = product->from;
    const char *row = product->lines[0];
    int64_t count = product->count, step = product->step;
    for (int64_t p = 0; p < count; p++, row += step)
        multiply_position(to, from, p, to_lane_order(load_vector(row)), real);
}

BFFT_INLINE void multiply_by_columns(const bfft_cpu_stored_product *product, bool real)
{
    const bfft_cpu_values to = product->to, from = product->from;
    char *lanes[LANES];
    UNROLLED
    for (int l = 0; l < LANES; l++)
        lanes[l] = product->lines[LINE_OF_LANE(l)];
    int64_t p = 0, count = product->count;
    for (; p + CHUNK_LANES <= count; p += CHUNK_LANES) {
        bfft_lane factors[CHUNK_LANES];
        UNROLLED
        for (int k = 0; k < CHUNK_LANES; k++)
            factors[k] = load_chunks(lanes + k, CHUNK_LANES, p * REAL_BYTES);
        transpose_chunks(factors);
        UNROLLED
        for (int k = 0; k < CHUNK_LANES; k++)
            multiply_position(to, from, p + k, factors[k], real);
    }
    for (; p < count; p++) {
        bfft_lane factor = {0};
        for (int l = 0; l < LANES; l++)
            factor[l] = ((const bfft_real *)lanes[l])[p];
        multiply_position(to, from, p, factor, real);
    }
}

#define DEFINE_PRODUCT(name, loop, real)                                                           \
    static void name(const bfft_cpu_stored_product *product)                                       \
    {                                                                                              \
        loop(product, real);                                                                       \
    }

DEFINE_PRODUCT(complex_by_rows, multiply_by_rows, false)
DEFINE_PRODUCT(complex_by_columns, multiply_by_columns, false)
DEFINE_PRODUCT(real_by_rows, multiply_by_rows, true)
DEFINE_PRODUCT(real_by_columns, multiply_by_columns, true)

#endif
