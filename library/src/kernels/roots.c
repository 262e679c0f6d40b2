/* Computes the constants of the kernels' tables in long double, so that each is rounded only once.
 * An angle is first reduced to one octant in exact integers, so a long line loses no accuracy. */
#include "kernels/roots.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "kernels/pass.h"

#include <stdlib.h>

/* The cosine and sine of an angle up to pi / 4, by Taylor's series, whose first term left out is
 * below 1e-22. This is several times as quick as cosl and sinl. */
static bfft_root turn_by(long double angle)
{
    static const long double ratios[] = {
        1.0L / 2,   1.0L / 6,   1.0L / 12,  1.0L / 20,  1.0L / 30,  1.0L / 42,  1.0L / 56,
        1.0L / 72,  1.0L / 90,  1.0L / 110, 1.0L / 132, 1.0L / 156, 1.0L / 182, 1.0L / 210,
        1.0L / 240, 1.0L / 272, 1.0L / 306, 1.0L / 342, 1.0L / 380, 1.0L / 420};
    long double square = angle * angle, cosine = 1, sine = 1;
    for (int i = BFFT_COUNT_OF(ratios) - 2; i >= 0; i -= 2) {
        cosine = 1 - square * ratios[i] * cosine;
        sine = 1 - square * ratios[i + 1] * sine;
    }
    return (bfft_root){cosine, angle * sine};
}

bfft_root bfft_root_of_unity(int64_t k, int64_t n)
{
    static const long double half_pi = 1.570796326794896619231321691639751442L;
    if (k <= -n || k >= n)
        k %= n;
    int64_t quadrant = 0, rest = 4 * (k < 0 ? k + n : k);
    for (; rest >= n; rest -= n)
        quadrant++;
    bool swapped = 2 * rest > n;
    bfft_root turn = turn_by(half_pi * (long double)(swapped ? n - rest : rest) / (long double)n);
    long double cosine = swapped ? turn.im : turn.re;
    long double sine = 2 * rest >= n ? turn.re : turn.im;
    switch (quadrant) {
    case 0:
        return (bfft_root){cosine, -sine};
    case 1:
        return (bfft_root){-sine, -cosine};
    case 2:
        return (bfft_root){-cosine, sine};
    default:
        return (bfft_root){sine, cosine};
    }
}

int64_t bfft_chirp_exponent(int64_t k, int64_t n)
{
    __extension__ typedef __int128 wide;
    return bfft_abs(k) <= INT32_MAX ? k * k % (2 * n) : (int64_t)((wide)k * k % (wide)(2 * n));
}

bfft_root bfft_root_chirp(int64_t k, int64_t n)
{
    return bfft_root_of_unity(bfft_chirp_exponent(k, n), 2 * n);
}

bfft_status bfft_root_tables_make(bfft_root_tables *tables, int64_t n, int64_t wanted)
{
    *tables = (bfft_root_tables){.n = n};
    while ((INT64_C(1) << 2 * tables->bits) < n)
        tables->bits++;
    int64_t side = INT64_C(1) << tables->bits;
    if (wanted < 4 * side)
        return BFFT_OK;
    tables->low = malloc(2 * (size_t)side * sizeof *tables->low);
    if (!tables->low)
        return BFFT_OUT_OF_MEMORY();
    tables->high = tables->low + side;
    for (int64_t i = 0; i < side; i++) {
        tables->low[i] = bfft_root_of_unity(i, n);
        tables->high[i] = bfft_root_of_unity(i * side, n);
    }
    return BFFT_OK;
}

bfft_root bfft_root_tables_at(const bfft_root_tables *tables, int64_t k)
{
    if (!tables->low)
        return bfft_root_of_unity(k, tables->n);
    return bfft_root_multiply(tables->low[k & ((INT64_C(1) << tables->bits) - 1)],
                              tables->high[k >> tables->bits]);
}

void bfft_root_tables_free(bfft_root_tables *tables)
{
    free(tables->low);
}

void bfft_root_store(void *table, bfft_precision precision, int64_t index, bfft_root value)
{
    if (precision == BFFT_F64) {
        ((double *)table)[2 * index] = (double)value.re;
        ((double *)table)[2 * index + 1] = (double)value.im;
    } else {
        ((float *)table)[2 * index] = (float)value.re;
        ((float *)table)[2 * index + 1] = (float)value.im;
    }
}

/* Plain decimation in time. Every `step`th entry of `roots` is a root of unity of order n. */
static void transform(bfft_root *out, const bfft_root *in, int64_t n, int64_t step,
                      const bfft_root *roots)
{
    if (n == 1) {
        *out = *in;
        return;
    }
    int64_t radix = 2;
    while ((uint32_t)n % (uint32_t)radix)
        radix++;
    int64_t part = (uint32_t)n / (uint32_t)radix;
    for (int64_t q = 0; q < radix; q++)
        transform(out + q * part, in + q * step, part, step * radix, roots);
    for (int64_t k = 0; k < part && radix == 2; k++) {
        bfft_root a = out[k], b = bfft_root_multiply(out[k + part], roots[k * step]);
        out[k] = (bfft_root){a.re + b.re, a.im + b.im};
        out[k + part] = (bfft_root){a.re - b.re, a.im - b.im};
    }
    for (int64_t k = 0; k < part && radix > 2; k++) {
        bfft_root terms[BFFT_MAX_PRIME_RADIX];
        for (int64_t q = 0; q < radix; q++)
            terms[q] = bfft_root_multiply(out[k + q * part], roots[q * k * step]);
        for (int64_t p = 0; p < radix; p++) {
            bfft_root sum = terms[0];
            for (int64_t q = 1, power = p; q < radix; q++) {
                bfft_root term = bfft_root_multiply(terms[q], roots[power * part * step]);
                sum = (bfft_root){sum.re + term.re, sum.im + term.im};
                power += power + p < radix ? p : p - radix;
            }
            out[k + p * part] = sum;
        }
    }
}

bfft_status bfft_root_chirp_spectrum(void *table, bfft_precision precision,
                                     const bfft_convolution *convolution)
{
    int64_t m = convolution->m;
    bfft_root *chirp = calloc(3 * (size_t)m, sizeof *chirp);
    if (!chirp)
        return BFFT_OUT_OF_MEMORY();
    bfft_root *roots = chirp + m;
    bfft_root *spectrum = roots + m;
    for (int64_t k = 0; k < m; k++)
        roots[k] = bfft_root_of_unity(k, m);
    for (int64_t k = 1 - convolution->inputs; k < convolution->outputs; k++) {
        bfft_root value = bfft_root_chirp(k, convolution->n);
        long double im = convolution->backward ? value.im : -value.im;
        chirp[(m + k) % m] = (bfft_root){value.re / (long double)m, im / (long double)m};
    }
    transform(spectrum, chirp, m, 1, roots);
    for (int64_t k = 0; k < m; k++)
        bfft_root_store(table, precision, k, spectrum[k]);
    free(chirp);
    return BFFT_OK;
}
