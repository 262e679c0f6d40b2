/* Seeded random numbers, reals of either precision, and the wall clock. */
#ifndef SUPPORT_NUMBERS_H
#define SUPPORT_NUMBERS_H

#include <brickfft/brickfft.h>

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

static inline double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
