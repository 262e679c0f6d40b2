// Seeded problems. The same seed gives the same problem on every rank and platform.
#ifndef BFFT_TESTS_RANDOM_PROBLEM_H
#define BFFT_TESTS_RANDOM_PROBLEM_H

#include "harness/problem.h"

#include <functional>

enum class Size {
    small,     // up to 8 axes and a few thousand elements
    long_axis, // one axis too long for a tile, or nearly so
    large      // too large for the inner caches
};

using ProblemMaker = std::function<Problem(int64_t seed, int ranks, Size size)>;

Problem random_problem(int64_t seed, int ranks, Size size);
// The same, with what bears on exchanges: chunks, nodes, memory, named grids and replicated
// outputs.
Problem random_exchange_problem(int64_t seed, int ranks, Size size);
// The same, with cosine and sine axes, convolutions, padding and formats.
Problem random_solver_problem(int64_t seed, int ranks, Size size);
// One of those, with some strides of the added bricks negative.
Problem random_reversed_problem(int64_t seed, int ranks, Size size);

// The parts of a whole spectral step.
struct Steps {
    enum : unsigned {
        round_trips = 1, // from either side, with shared multipliers
        coupled = 2,
        ghosts = 4,
        lists = 8,
        layouts = 16,   // whole axes, and the fastest split in C order
        everything = 31 // each problem has some of them
    };
};

// Problems with these, and at random with all of the above.
ProblemMaker random_steps(unsigned features);

#endif
