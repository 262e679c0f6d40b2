// Everything about one test of a transform, for all ranks.
#ifndef BFFT_TESTS_PROBLEM_H
#define BFFT_TESTS_PROBLEM_H

#include "harness/bricks.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

constexpr std::array<bfft_side, 2> both_sides = {BFFT_INPUT, BFFT_OUTPUT};
constexpr std::array<bfft_side, 3> all_sides = {BFFT_INPUT, BFFT_OUTPUT, BFFT_MULTIPLIER};

enum class Callbacks {
    none,
    flag_only, // the plan allows them, and the execution brings none
    // They keep the brick back to front in its buffer. In place, that gives wrong values unless
    // all loads come before any store.
    mirrored,
    detached, // they keep the values in their own data, and the buffer is NULL
    narrow,   // the same, and the buffer holds an int16 for each element
    assorted, // the four above, in turn, brick by brick
    stored    // a multiply callback reads the stored multiplier, by its span
};

struct Transform {
    bfft_kind kind;
    bfft_precision precision;
};

struct Ghosts {
    int64_t before = 0, after = 0;
    bool wraps = false;
};

inline bool operator==(const Ghosts &a, const Ghosts &b)
{
    return a.before == b.before && a.after == b.after && a.wraps == b.wraps;
}

struct Side {
    Tiling added;
    // If there are any, each has the indices of a list, for which that brick of `added` stands.
    std::vector<Shape> lists;
    std::array<Ghosts, BFFT_MAX_DIMS> ghosts;
    unsigned whole_axes = 0; // a bit for each
    std::optional<bfft_layout> layout;
    std::vector<int> named_grid; // in place of a layout
    Callbacks callbacks = Callbacks::none;
    Shape kept; // the extents, if they are set
    bfft_format format = BFFT_FORMAT_NATIVE;
    bool planar = false;
};

// The bytes that a buffer needs below its pointer, and from there on.
struct Room {
    int64_t below, above;
};

// Enough for both.
inline Room operator|(Room a, Room b)
{
    return {std::max(a.below, b.below), std::max(a.above, b.above)};
}

struct Problem {
    Problem(Transform transform, Shape logical_lengths);

    // For a side to which no brick is added: `count` devices on each of `ranks` ranks.
    Problem &on_devices(int count, int ranks);
    Problem &with_batch(int axis);
    Problem &with_axes(std::vector<bfft_axis> kinds);
    Problem &with_extents(bfft_side side, Shape kept);
    Problem &with_format(bfft_side side, bfft_format format, bool planar = false);
    Problem &convolving(bfft_multiplier kind_of_multiplier, Callbacks mode = Callbacks::none);
    Problem &with_coupled(int axis);
    Problem &with_shared(int axis);
    Problem &with_ghosts(bfft_side side, int axis, Ghosts ghosts);
    Problem &with_whole_axis(bfft_side side, int axis);
    // Adds a dense list. The kinds of the axes and the extents must be set by now.
    Problem &with_list(bfft_side side, int rank, Shape indices);
    // Adds a grid of bricks, dealt to the ranks.
    Problem &with_grid(bfft_side side, const Shape &parts, int ranks);
    Problem &with_layouts(bfft_layout input, bfft_layout output);
    Problem &with_callbacks(Callbacks load, Callbacks store);
    Problem &with_flags(unsigned more);
    Problem &with_option(const std::string &name, const std::string &value);
    Problem &with_executions(int count);
    // States the strides of added bricks that have none.
    Problem &with_stated_strides();
    // Does that, and sets the flag.
    Problem &in_place();

    int ndim() const;
    // Of R2C and C2R; otherwise -1.
    int halved_axis() const;
    int coupled_axis() const; // or -1
    // Those that are neither batches nor coupled.
    Shape transformed_axes() const;
    // A bit for each axis along which the multiplier does not vary, the coupled one too.
    unsigned shared_mask() const;
    bool is_backward() const;
    bool is_round_trip() const;
    // Of the multiplier: its stored values.
    bool is_real(bfft_side side) const;
    bool is_spectrum(bfft_side side) const;
    // Without padding or truncation.
    Shape whole_extents(bfft_side side) const;
    Shape extents(bfft_side side) const;
    int64_t real_bytes() const;
    // The reals of an element, as a callback sees it.
    int reals(bfft_side side) const;
    bfft_format format(bfft_side side) const;
    bool is_planar(bfft_side side) const;
    // In a buffer.
    int64_t element_bytes(bfft_side side) const;
    bool has_ghosts(bfft_side side) const;
    // With its ghosts. That of a multiplier has only entry 0 of the coupled axis.
    bfft_brick held_box(bfft_side side, bfft_brick brick) const;
    // With the strides that all-zero ones stand for.
    bfft_brick dense(bfft_side side, bfft_brick brick) const;
    // The box that stands for a list of so many modes.
    bfft_brick list_box(bfft_side side, int64_t count) const;
    // The side whose lists this one has, which may be the other one, or NULL.
    const Side *listing(bfft_side side) const;
    // The indices of one of a rank's bricks, or NULL if that is no list.
    const Shape *list_of(bfft_side side, int rank, size_t index) const;
    Room room(bfft_side side, const bfft_brick &brick) const;
    Callbacks callbacks(bfft_side side) const;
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
    int named_halved_axis = -1;
    std::array<Side, 2> sides;
    bfft_format exchange_format = BFFT_FORMAT_NATIVE;
    bfft_multiplier multiplier = BFFT_MULTIPLIER_NONE;
    Callbacks multiply = Callbacks::none;          // without a function, the multiplier is stored
    unsigned shared_axes = 0;                      // a bit for each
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
