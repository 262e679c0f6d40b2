/* Seeded random numbers, reals of either precision, and the wall clock. */
#ifndef SUPPORT_NUMBERS_H
#define SUPPORT_NUMBERS_H

#include <brickfft/brickfft.h>

#include <math.h>
#include <time.h>

/* Random bits that depend on the key alone (the SplitMix64 mixer). */
static inline uint64_t random_bits(uint64_t key)
{
    uint64_t bits = (key + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Uniform in [-1, 1). */
static inline double random_real(uint64_t key)
{
    return (double)(random_bits(key) >> 11) * 0x1p-52 - 1;
}

static inline int64_t real_bytes(bfft_precision precision)
{
    return precision == BFFT_F32 ? 4 : 8;
}

static inline double get_real(const void *reals, bfft_precision precision, int64_t index)
{
    return precision == BFFT_F32 ? ((const float *)reals)[index] : ((const double *)reals)[index];
}

static inline void set_real(void *reals, bfft_precision precision, int64_t index, double value)
{
    if (precision == BFFT_F32)
        ((float *)reals)[index] = (float)value;
    else
        ((double *)reals)[index] = value;
}

/* A bfft_format, counted from 0. */
typedef enum storage { STORED_NATIVE, STORED_F32, STORED_F16, STORED_BF16 } storage;

/* Bits that are a number of size 1/128 to 2 in both 16-bit formats. */
static inline uint16_t random_short(uint64_t key)
{
    return (uint16_t)((random_bits(key) & 0x83ffU) | 0x3c00U);
}

static inline double short_value(uint16_t bits, storage format)
{
    const int width = format == STORED_F16 ? 10 : 7, bias = (1 << (14 - width)) - 1;
    const int exponent = (bits & 0x7fff) >> width, fraction = bits & ((1 << width) - 1);
    if (exponent > 2 * bias)
        return NAN;
    const double size = exponent ? ldexp(fraction + (1 << width), exponent - bias - width)
                                 : ldexp(fraction, 1 - bias - width);
    return bits >> 15 ? -size : size;
}

/* One of an array's reals, which have `size` bytes each. */
static inline double get_stored(const void *reals, int64_t size, storage format, int64_t index)
{
    if (size == 2)
        return short_value(((const uint16_t *)reals)[index], format);
    return get_real(reals, size == 8 ? BFFT_F64 : BFFT_F32, index);
}

static inline double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
