#include "kernels/cpu/twiddles.h"

#include "base/status.h"
#include "kernels/roots.h"

bfft_status bfft_cpu_twiddles_init(bfft_cpu_twiddles *twiddles, bfft_pool *pool, int64_t period,
                                   bool backward)
{
    int shift = 0;
    while (period >> (2 * shift) > 1)
        shift++;
    int64_t sign = backward ? -1 : 1;
    int64_t fine_count = INT64_C(1) << shift;
    int64_t coarse_count = (period >> shift) + 1;
    *twiddles = (bfft_cpu_twiddles){.period = period, .shift = shift};
    BFFT_POOL_NEW(pool, twiddles->fine, fine_count);
    BFFT_POOL_NEW(pool, twiddles->coarse, coarse_count);
    for (int64_t k = 0; k < fine_count; k++) {
        bfft_root root = bfft_root_of_unity(sign * k, period);
        twiddles->fine[k] = (bfft_cpu_complex){(double)(root.re - 1), (double)root.im};
    }
    for (int64_t k = 0; k < coarse_count; k++) {
        bfft_root root = bfft_root_of_unity(sign * k * fine_count, period);
        twiddles->coarse[k] = (bfft_cpu_complex){(double)root.re, (double)root.im};
    }
    return BFFT_OK;
}
