// The input of every test, and its transform by long-double FFTW.
#ifndef BFFT_TESTS_REFERENCE_H
#define BFFT_TESTS_REFERENCE_H

#include "harness/formats.h"
#include "harness/problem.h"

#include <cmath>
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

// The same, cut to as many bits as the format holds exactly.
inline double input_value(int64_t position, int part, bfft_format format)
{
    const double step = 2 * unit_roundoff(format);
    return step == 0 ? input_value(position, part)
                     : std::trunc(input_value(position, part) / step) * step;
}

// At a position of the whole middle of a round trip, whose index is 0 along the shared axes.
inline double multiplier_value(int64_t position, int part, bfft_multiplier kind)
{
    return part == 1 && kind == BFFT_MULTIPLIER_REAL
               ? 0
               : input_value(-1 - position, part, BFFT_FORMAT_F32);
}

struct Reference {
    std::vector<Exact> output; // unscaled, in C order
    // The squared norm that errors are measured against: the output's. Only where C2R, a
    // multiplier, an extent, a list or a sum of ghosts drops nearly all of a tiny input is it more,
    // namely half of what is to be expected.
    long double energy;
    int64_t count; // of the elements that this is spread over: all, or those listed
};

// The latest one is kept, since it serves both precisions and all tilings. An input with ghosts
// depends on its bricks, so those of all ranks must be given, unless the problem adds them.
std::shared_ptr<const Reference> reference_for(const Problem &problem, const Tiling &inputs = {});

#endif
