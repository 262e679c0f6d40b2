// A pass with its memory, how to make one at random, and what it should compute.
#pragma once

#include <brickfft/brickfft.h>

extern "C" {
#include "kernels/cpu/machine.h"
}

#include <array>
#include <complex>
#include <functional>
#include <random>
#include <string>
#include <vector>

using Coordinates = std::array<int64_t, BFFT_PASS_MAX_DIMS>;
using Value = std::complex<long double>;
// Reals that the pass's precision holds exactly.
using Buffers = std::vector<std::vector<double>>;

// The views point into the segments, so a case is filled in place.
struct PassCase {
    // The pass that the kernels get.
    bfft_pass whole() const;
    // How many elements a view has along each dimension, counting those that it lacks.
    std::vector<int64_t> extents_of(bfft_side view) const;

    bfft_pass pass{};                             // its ops are only the transforms
    bool omits_transforms = false;                // they change nothing, and kernels get none
    bfft_op middle{};                             // after the first transform
    std::array<bfft_modulation, 2> modulations{}; // after the load, and before the store
    std::array<std::vector<bfft_segment>, BFFT_OPERAND_COUNT> segments;
    Buffers buffers;
    std::array<std::vector<int32_t>, 2> lookups; // at run time, they follow the buffers
};

struct Shape {
    std::vector<int64_t> extent;
    std::vector<bfft_line> lines;
    // With one of these, the only line is followed by its inverse, unless it is a copy.
    bfft_op_kind middle = BFFT_OP_NONE;
    int coupled_dim = 0;
    bool omits_transforms = false;
};

struct Features {
    bool pieces = false;    // several segments
    bool oddities = false;  // gaps, scales, real views, negative strides, modulation
    bool callbacks = false; // on either side or both
    bool in_place = false;  // for complex lines only
    bool planar = false;    // on sides that have no callbacks
    bool lookups = false;   // on either side or both
    bool adds = false;      // for a copy
};

int64_t pick(std::mt19937_64 &random, int64_t low, int64_t high);
void make_random_pass(PassCase &made, std::mt19937_64 &random, bfft_precision precision,
                      const Shape &shape, Features features);
std::string describe(const PassCase &given);

struct Element {
    const bfft_segment &segment;
    Coordinates at;         // in the pass
    Coordinates in_segment; // from its first element
    int64_t offset;         // in its buffer
    bool doubled;
};

void for_each_element(const PassCase &given, bfft_side side,
                      const std::function<void(const Element &)> &visit);

using Index = std::array<int64_t, BFFT_MAX_DIMS>;
// In the user's field.
Index index_of(const bfft_view &view, const Element &element);

// The middle's callback makes entry e of these, which are at that index and have that stored
// multiplier. Without a coupled dimension there is one entry.
Value mix_entries(const std::vector<Value> &entries, size_t e, const Index &index,
                  long double stored);

struct StoredReal {
    int buffer;
    int64_t index;
    long double value;
};

// Every real that the pass stores, by the definition of the DFT.
std::vector<StoredReal> reference_results(const PassCase &given);
// Expects those results in the buffers after the pass, and no other change.
void check_results(const PassCase &given, const std::vector<StoredReal> &expected, Buffers after);
