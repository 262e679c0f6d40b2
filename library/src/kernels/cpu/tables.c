#include "kernels/cpu/tables.h"

#include "base/status.h"

bfft_status bfft_cpu_exact_roots_init(bfft_cpu_exact_roots *roots, bfft_pool *pool, int64_t period,
                                      bool backward)
{
    int shift = 0;
    while (period >> (2 * shift) > 1)
        shift++;
    int64_t sign = backward ? -1 : 1;
    int64_t fine_count = INT64_C(1) << shift, coarse_count = (period >> shift) + 1;
    roots->shift = shift;
    BFFT_POOL_NEW(pool, roots->fine, fine_count);
    BFFT_POOL_NEW(pool, roots->coarse, coarse_count);
    for (int64_t k = 0; k < fine_count; k++)
        roots->fine[k] = bfft_root_of_unity(sign * k, period);
    for (int64_t k = 0; k < coarse_count; k++)
        roots->coarse[k] = bfft_root_of_unity(sign * k * fine_count, period);
    return BFFT_OK;
}

bfft_status bfft_cpu_twiddles_init(bfft_cpu_twiddles *twiddles, bfft_pool *pool, int64_t period,
                                   bool backward)
{
    bfft_cpu_exact_roots exact;
    BFFT_TRY(bfft_cpu_exact_roots_init(&exact, pool, period, backward));
    int64_t fine_count = INT64_C(1) << exact.shift, coarse_count = (period >> exact.shift) + 1;
    *twiddles = (bfft_cpu_twiddles){.period = period, .shift = exact.shift};
    BFFT_POOL_NEW(pool, twiddles->fine, fine_count);
    BFFT_POOL_NEW(pool, twiddles->coarse, coarse_count);
    for (int64_t k = 0; k < fine_count; k++)
        twiddles->fine[k] =
            (bfft_cpu_complex){(double)(exact.fine[k].re - 1), (double)exact.fine[k].im};
    for (int64_t k = 0; k < coarse_count; k++)
        twiddles->coarse[k] =
            (bfft_cpu_complex){(double)exact.coarse[k].re, (double)exact.coarse[k].im};
    return BFFT_OK;
}

bfft_status bfft_cpu_new_table(void **table, const bfft_cpu_context *context, int64_t count)
{
    char *bytes = NULL;
    BFFT_POOL_NEW(context->pool, bytes,
                  count * bfft_element_bytes(context->precision, false) + BFFT_CACHE_LINE);
    *table = bytes + -(uintptr_t)bytes % BFFT_CACHE_LINE;
    return BFFT_OK;
}

bfft_status bfft_cpu_make_chirp(void **table, const bfft_cpu_context *context, int64_t n,
                                int64_t count, double scale)
{
    bfft_cpu_exact_roots roots;
    BFFT_TRY(bfft_cpu_exact_roots_init(&roots, context->pool, 2 * n, false));
    BFFT_TRY(bfft_cpu_new_table(table, context, count));
    for (int64_t k = 0; k < n; k++) {
        bfft_root root = bfft_cpu_exact_root(&roots, k * k % (2 * n));
        bfft_root_store(*table, context->precision, k,
                        (bfft_root){root.re * scale, root.im * scale});
    }
    return BFFT_OK;
}

bfft_status bfft_cpu_make_pair_roots(void **table, const bfft_cpu_context *context,
                                     const bfft_line *line, int64_t first, int64_t count)
{
    bfft_cpu_exact_roots roots;
    BFFT_TRY(bfft_cpu_exact_roots_init(&roots, context->pool, line->length, false));
    BFFT_TRY(bfft_cpu_new_table(table, context, count));
    long double scale = line->kind == BFFT_LINE_R2C ? 0.5L : 1;
    for (int64_t k = 0; k < count; k++) {
        bfft_root root = bfft_cpu_exact_root(&roots, first + k);
        bfft_root_store(*table, context->precision, k,
                        (bfft_root){root.re * scale, root.im * scale});
    }
    return BFFT_OK;
}
