// The input of every test, and its transform by long-double FFTW.
#ifndef BFFT_TESTS_REFERENCE_H
#define BFFT_TESTS_REFERENCE_H

#include "harness/problem.h"

#include <complex>
#include <memory>

using Exact = std::complex<long double>;

// Scrambles the bits: the SplitMix64 finaliser.
inline uint64_t scramble(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

// The real (0) or imaginary (1) part of the input at a position of the field, in [-1, 1).
// Single precision rounds it, and that rounding counts as the library's error.
inline double input_value(int64_t position, int part)
{
    const uint64_t bits = scramble(static_cast<uint64_t>(2 * position + part + 1) << 7);
    return static_cast<double>(static_cast<int64_t>(bits)) * 0x1p-63;
}

inline void write_real(void *memory, int64_t at, bfft_precision precision, double value)
{
    if (precision == BFFT_F64)
        static_cast<double *>(memory)[at] = value;
    else
        static_cast<float *>(memory)[at] = static_cast<float>(value);
}

inline double read_real(const void *memory, int64_t at, bfft_precision precision)
{
    return precision == BFFT_F64 ? static_cast<const double *>(memory)[at]
                                 : static_cast<const float *>(memory)[at];
}

struct Reference {
    std::vector<Exact> output; // unscaled, in C order
    // The squared norm that errors are measured against: the output's. Only where C2R drops
    // nearly all of a tiny input is it more, namely half of what a C2C would give.
    long double energy;
};

// The latest one is kept, since it serves both precisions and all tilings.
std::shared_ptr<const Reference> reference_for(const Problem &problem);

#endif
