// Everything about one test of a transform, for all ranks.
#ifndef BFFT_TESTS_PROBLEM_H
#define BFFT_TESTS_PROBLEM_H

#include "harness/bricks.h"

#include <array>
#include <optional>
#include <utility>

constexpr std::array<bfft_side, 2> both_sides = {BFFT_INPUT, BFFT_OUTPUT};

enum class Callbacks {
    none,
    flag_only, // the plan allows them, and the execution brings none
    // They keep the brick back to front in its buffer. In place, that gives wrong values unless
    // all loads come before any store.
    mirrored,
    detached, // they keep the values in their own data, and the buffer is NULL
    narrow,   // the same, and the buffer holds an int16 for each element
    assorted  // the four above, in turn, brick by brick
};

struct Transform {
    bfft_kind kind;
    bfft_precision precision;
};

struct Side {
    Tiling added;
    std::optional<bfft_layout> layout;
    std::vector<int> named_grid; // in place of a layout
    Callbacks callbacks = Callbacks::none;
};

struct Problem {
    Problem(Transform transform, Shape logical_lengths);

    // For a side to which no brick is added: `count` devices on each of `ranks` ranks.
    Problem &on_devices(int count, int ranks);
    Problem &with_batch(int axis);
    // Adds a grid of bricks, dealt to the ranks.
    Problem &with_grid(bfft_side side, const Shape &parts, int ranks);
    Problem &with_layouts(bfft_layout input, bfft_layout output);
    Problem &with_callbacks(Callbacks load, Callbacks store);
    Problem &with_flags(unsigned more);
    Problem &with_option(const std::string &name, const std::string &value);
    Problem &with_executions(int count);
    // Sets the flag, and states the strides of added bricks that have none.
    Problem &in_place();

    int ndim() const;
    // The highest DFT axis of R2C and C2R; otherwise -1.
    int halved_axis() const;
    bool is_real(bfft_side side) const;
    Shape extents(bfft_side side) const;
    int64_t real_bytes() const;
    int64_t element_bytes(bfft_side side) const;
    int64_t logical_size() const;
    long double total_scale() const;
    bool is_replicated() const;
    // The last value given, or `fallback`.
    std::string option(const std::string &name, const std::string &fallback) const;
    // With those that the callbacks need.
    unsigned all_flags() const;
    // The promised bound on the relative L2 error.
    double tolerance() const;
    // What bfft_desc_create_inverse describes, given this problem with all its bricks stated.
    Problem inverse() const;
    std::string to_string() const;

    bfft_kind kind;
    bfft_precision precision;
    Shape lengths;
    std::vector<bfft_axis> axes;
    std::array<Side, 2> sides;
    std::vector<std::vector<bfft_device>> devices; // by rank; empty for the default
    unsigned flags = 0;
    double scale = 1;
    std::vector<std::pair<std::string, std::string>> options;
    // Each has its own data, buffers and alignment. All are started before any is checked.
    int executions = 3;
    bool streams = false; // each execution has streams of its own
    bool also_inverse = false;
    std::string label;
};

#endif
