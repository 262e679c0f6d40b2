#include "harness/random_problem.h"

#include "harness/random_sides.h"
#include "harness/settings.h"

#include <algorithm>

namespace
{

int64_t smooth_length(Dice &dice, int64_t most)
{
    const bool power_of_two = dice.one_in(3);
    for (int64_t length = 1;;) {
        const int factor = power_of_two ? 2 : dice.among({2, 2, 2, 2, 3, 3, 5, 5, 7, 11, 13, 31});
        if (length * factor > most)
            return length;
        length *= factor;
    }
}

int64_t random_length(Dice &dice, int64_t most)
{
    const int64_t length = dice.between(1, most);
    return dice.one_in(2) ? length : smooth_length(dice, length);
}

Shape random_lengths(Dice &dice, Size size)
{
    Shape lengths;
    if (size == Size::small) {
        const int ndim = dice.among({1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 7, 8});
        const int64_t most = ndim == 1 ? 600 : ndim <= 3 ? dice.among({6, 20, 70}) : 14 - ndim;
        while (static_cast<int>(lengths.size()) < ndim)
            lengths.push_back(
                random_length(dice, std::clamp<int64_t>(8000 / product(lengths), 1, most)));
    } else if (size == Size::long_axis) {
        lengths.push_back(random_length(dice, dice.among({10000, 40000, 150000})));
        for (int more = dice.below(3); more > 0; more--)
            lengths.push_back(
                dice.between(1, std::clamp<int64_t>(100000 / product(lengths), 1, 9)));
    } else {
        for (int more = dice.among({1, 2, 2, 3}); more > 0; more--)
            lengths.push_back(random_length(dice, lengths.empty() ? 400 : 40) + 3);
        lengths.push_back(random_length(dice, std::max<int64_t>(600000 / product(lengths), 1)));
    }
    dice.shuffle(lengths);
    return lengths;
}

void choose_batch_axes(Dice &dice, Problem &problem)
{
    const int odds = dice.among({2, 4, 1000});
    for (int axis = 0; axis < problem.ndim(); axis++)
        if (dice.one_in(odds))
            problem.with_batch(axis);
    if ((problem.kind == BFFT_R2C || problem.kind == BFFT_C2R) && problem.halved_axis() < 0)
        problem.axes[dice.below(problem.ndim())] = BFFT_AXIS_DFT;
}

Callbacks random_callbacks(Dice &dice)
{
    if (!dice.one_in(3))
        return Callbacks::none;
    return dice.among({Callbacks::flag_only, Callbacks::mirrored, Callbacks::mirrored,
                       Callbacks::detached, Callbacks::narrow, Callbacks::assorted});
}

std::vector<int> random_grid(Dice &dice, int ndim, int count)
{
    std::vector<int> parts(ndim, 1);
    for (int factor = 2; count > 1; factor++)
        for (; count % factor == 0; count /= factor)
            parts[dice.below(ndim)] *= factor;
    return parts;
}

// Only for sides that already have a layout, so that the other side stays valid.
void vary_layouts(Dice &dice, Problem &problem, int ranks)
{
    if (problem.devices.empty())
        problem.on_devices(1, ranks);
    int entries = 0;
    for (const std::vector<bfft_device> &devices : problem.devices)
        entries += static_cast<int>(devices.size());
    for (Side &side : problem.sides)
        if (side.layout && dice.one_in(3)) {
            side.layout.reset();
            side.named_grid = random_grid(dice, problem.ndim(), entries);
        }
    if (problem.sides[BFFT_OUTPUT].layout && dice.one_in(2)) {
        problem.sides[BFFT_OUTPUT].layout = BFFT_LAYOUT_REPLICATED;
        problem.also_inverse = false;
    }
}

void choose_extents(Dice &dice, Problem &problem, bfft_side side)
{
    Shape kept = problem.whole_extents(side);
    for (int axis = 0; axis < problem.ndim(); axis++) {
        const int64_t whole = kept[axis];
        if (problem.axes[axis] != BFFT_AXIS_BATCH)
            kept[axis] =
                dice.among({whole, (whole + 1) / 2, (2 * whole + 2) / 3, dice.between(1, whole)});
    }
    problem.with_extents(side, kept);
}

bfft_format narrow_format(Dice &dice, const Problem &problem)
{
    return problem.precision == BFFT_F64 ? BFFT_FORMAT_F32
                                         : dice.among({BFFT_FORMAT_F16, BFFT_FORMAT_BF16});
}

void choose_axis_kinds(Dice &dice, Problem &problem)
{
    const int halved = problem.halved_axis();
    const int odds = problem.kind == BFFT_R2R ? 1 : dice.among({1, 3, 1000});
    if (halved >= 0 && dice.one_in(2)) {
        problem.named_halved_axis = dice.below(problem.ndim());
        problem.axes[problem.named_halved_axis] = BFFT_AXIS_DFT;
    }
    for (int axis = 0; axis < problem.ndim(); axis++)
        if (axis != problem.halved_axis() && dice.one_in(odds) && !dice.one_in(6))
            problem.axes[axis] = static_cast<bfft_axis>(dice.between(
                problem.lengths[axis] > 1 ? BFFT_AXIS_DCT1 : BFFT_AXIS_DCT2, BFFT_AXIS_DST4));
}

void choose_convolution(Dice &dice, Problem &problem)
{
    if (!problem.is_backward() && problem.axes != std::vector(problem.ndim(), BFFT_AXIS_BATCH) &&
        dice.one_in(2))
        problem.convolving(problem.kind == BFFT_R2R || dice.one_in(2) ? BFFT_MULTIPLIER_REAL
                                                                      : BFFT_MULTIPLIER_COMPLEX,
                           dice.among({Callbacks::none, Callbacks::none, Callbacks::detached,
                                       Callbacks::assorted}));
}

void choose_extents_and_formats(Dice &dice, Problem &problem)
{
    const bool formats = dice.one_in(2);
    for (const bfft_side side : both_sides) {
        if (dice.one_in(3))
            choose_extents(dice, problem, side);
        if (formats)
            problem.with_format(side,
                                dice.one_in(2) ? narrow_format(dice, problem) : BFFT_FORMAT_NATIVE,
                                dice.one_in(2) && !problem.is_real(side));
    }
    if (dice.one_in(5))
        problem.exchange_format = narrow_format(dice, problem);
}

// Half precision has little range, so results are brought to the size of the input.
void keep_within_half(Problem &problem)
{
    if (problem.format(BFFT_OUTPUT) == BFFT_FORMAT_F16) {
        const auto size = static_cast<double>(problem.logical_size());
        problem.flags &= ~static_cast<unsigned>(BFFT_NORMALIZE);
        problem.scale = 1 / (problem.multiplier != BFFT_MULTIPLIER_NONE ? size : std::sqrt(size));
    }
    if (problem.format(BFFT_INPUT) == BFFT_FORMAT_F16 || problem.multiplier != BFFT_MULTIPLIER_NONE)
        problem.also_inverse = false;
}

// All that does not change what is computed, apart from the scale.
void choose_the_rest(Dice &dice, Problem &problem, int ranks, Size size,
                     std::array<bool, 2> listed = {})
{
    for (const unsigned flag : {BFFT_IN_PLACE, BFFT_DESTROY_INPUT, BFFT_NORMALIZE, BFFT_USER_WORK})
        problem.flags |= dice.one_in(3) ? flag : 0;
    problem.scale = dice.among({1.0, 1.0, 1.0, -1.0, 0.3, 1024.0});
    choose_sides(dice, problem, ranks, listed);
    for (Side &side : problem.sides)
        side.callbacks = random_callbacks(dice);
    problem.with_option("threads", dice.among({"1", "1", "1", "1", "2", "3"}));
    if (dice.one_in(4))
        problem.with_option("isa", "baseline");
    if (dice.one_in(4))
        problem.with_option("check", "local");
    problem.streams = dice.one_in(2) && testing_gpus();
    problem.also_inverse = dice.one_in(5) && !testing_gpus();
    problem.executions = size == Size::small ? 3 : 2;
    keep_within_half(problem);
}

Problem make_problem(int64_t seed, int ranks, Size size, bool for_solvers)
{
    Dice dice(static_cast<uint64_t>(seed) * 1024 + ranks * 4U + static_cast<unsigned>(size));
    const bfft_kind kind =
        dice.one_in(for_solvers ? 4 : 25)
            ? BFFT_R2R
            : dice.among({BFFT_C2C_FORWARD, BFFT_C2C_BACKWARD, BFFT_R2C, BFFT_C2R});
    const bfft_precision precision = dice.among({BFFT_F32, BFFT_F64});
    Problem problem({kind, precision}, random_lengths(dice, size));
    problem.label = "seed " + std::to_string(seed);
    choose_batch_axes(dice, problem);
    if (for_solvers) {
        choose_axis_kinds(dice, problem);
        choose_convolution(dice, problem);
        choose_extents_and_formats(dice, problem);
    }
    choose_the_rest(dice, problem, ranks, size);
    return problem;
}

Problem with_exchange_choices(Problem problem, int64_t seed, int ranks)
{
    Dice dice(~static_cast<uint64_t>(seed));
    vary_layouts(dice, problem, ranks);
    problem.with_option("chunks", dice.among({"auto", "1", "2", "3", "5", "24"}));
    problem.with_option("share_ranks", dice.among({"all", "all", "1", "2", "3"}));
    problem.with_option("memory", dice.among({"default", "default", "default", "low"}));
    return problem;
}

void reverse_strides(Dice &dice, Problem &problem)
{
    const int ndim = problem.ndim();
    // Signs that are the same in all bricks let a plan in place keep its lines where they are.
    const bool alike = dice.one_in(2);
    int64_t signs = dice.between(1, (1 << ndim) - 1);
    for (Side &side : problem.with_stated_strides().sides)
        for (Part &part : side.added) {
            for (int axis = 0; axis < ndim; axis++)
                part.brick.stride[axis] *= (signs >> axis) % 2 == 0 ? 1 : -1;
            signs = alike ? signs : dice.between(0, (1 << ndim) - 1);
        }
}

Problem random_step_transform(Dice &dice, Size size, unsigned features, bool is_round_trip)
{
    const bool has_lists = (features & Steps::lists) != 0;
    const bool is_backward = is_round_trip && has_lists             ? true
                             : (features & Steps::round_trips) != 0 ? !dice.one_in(4)
                                                                    : dice.one_in(2);
    const bfft_kind kind = is_backward ? dice.among({BFFT_C2C_BACKWARD, BFFT_C2R})
                           : !has_lists && dice.one_in(4)
                               ? BFFT_R2R
                               : dice.among({BFFT_C2C_FORWARD, BFFT_R2C});
    const bfft_precision precision = dice.among({BFFT_F32, BFFT_F64});
    Shape lengths = random_lengths(dice, size);
    if ((features & Steps::coupled) != 0 && lengths.size() == BFFT_MAX_DIMS)
        lengths.pop_back();
    Problem problem({kind, precision}, lengths);
    choose_batch_axes(dice, problem);
    return problem;
}

// A few components, or a line that fits the least of tiles.
void add_coupled_axis(Dice &dice, Problem &problem)
{
    const int axis = dice.below(problem.ndim() + 1);
    const int64_t size = product(problem.lengths);
    const int64_t most =
        std::clamp<int64_t>(12000 / size, size < 20000 ? 6 : 3, dice.among({6, 6, 64}));
    problem.lengths.insert(problem.lengths.begin() + axis, dice.between(1, most));
    problem.axes.insert(problem.axes.begin() + axis, BFFT_AXIS_COUPLED);
    problem.named_halved_axis += problem.named_halved_axis >= axis ? 1 : 0;
}

void choose_middle(Dice &dice, Problem &problem, bool may_share)
{
    const bool is_real = problem.kind == BFFT_R2R || problem.kind == BFFT_C2R || dice.one_in(2);
    const Callbacks callback =
        dice.among({Callbacks::stored, Callbacks::detached, Callbacks::assorted});
    problem.convolving(is_real ? BFFT_MULTIPLIER_REAL : BFFT_MULTIPLIER_COMPLEX,
                       problem.coupled_axis() >= 0 || dice.one_in(2) ? callback : Callbacks::none);
    for (int axis = 0; axis < problem.ndim(); axis++)
        if (may_share && problem.axes[axis] == BFFT_AXIS_BATCH && !dice.one_in(3))
            problem.with_shared(axis);
}

void choose_coupled_extents(Dice &dice, Problem &problem)
{
    const int axis = problem.coupled_axis();
    for (const bfft_side side : both_sides) {
        Shape kept = problem.extents(side);
        kept[axis] =
            dice.one_in(2) ? problem.lengths[axis] : dice.between(1, problem.lengths[axis]);
        if (kept != problem.extents(side))
            problem.with_extents(side, kept);
    }
}

// Such a side gets its transformed axes back in full.
std::array<bool, 2> choose_listed_sides(Dice &dice, Problem &problem)
{
    const int mask = problem.is_round_trip() ? dice.among({1, 1, 2, 3}) : 3;
    std::array<bool, 2> listed{};
    for (const bfft_side side : both_sides) {
        listed[side] = (mask >> side & 1) != 0 && problem.is_spectrum(side);
        Shape &kept = problem.sides[side].kept;
        for (const int64_t axis : problem.transformed_axes())
            if (listed[side] && !kept.empty())
                kept[axis] = problem.whole_extents(side)[axis];
    }
    return listed;
}

void choose_whole_axes(Dice &dice, Problem &problem)
{
    for (Side &side : problem.sides) {
        if (side.layout && side.layout != BFFT_LAYOUT_REPLICATED && dice.one_in(3))
            side.layout = BFFT_LAYOUT_FASTEST_C_ORDER;
        const bool is_same = !side.layout && side.named_grid.empty() && side.added.empty();
        for (int axis = 0; axis < problem.ndim() && !is_same; axis++)
            side.whole_axes |= dice.one_in(3) ? 1U << axis : 0;
    }
    // The header promises more of two fastest sides that are set alike.
    auto &[in, out] = problem.sides;
    if (problem.is_round_trip() && in.layout && out.layout && dice.one_in(2)) {
        in.layout = out.layout = dice.among({BFFT_LAYOUT_FASTEST, BFFT_LAYOUT_FASTEST_C_ORDER});
        in.whole_axes = out.whole_axes;
    }
}

Problem make_step_problem(int64_t seed, int ranks, Size size, unsigned features)
{
    Dice dice(scramble(seed) + (ranks * 4U + static_cast<unsigned>(size)) * 64 + features);
    if (features == Steps::everything)
        features = static_cast<unsigned>(dice.between(1, Steps::everything));
    const auto has = [&](unsigned feature) { return (features & feature) != 0; };
    const bool is_plain = dice.one_in(2);
    const bool is_round_trip = has(Steps::round_trips | Steps::coupled) || dice.one_in(3);
    Problem problem = random_step_transform(dice, size, features, is_round_trip);
    problem.label = "seed " + std::to_string(seed);
    if (!is_plain || problem.kind == BFFT_R2R)
        choose_axis_kinds(dice, problem);
    if (has(Steps::lists) && problem.transformed_axes().empty())
        problem.axes[dice.below(problem.ndim())] = BFFT_AXIS_DFT;
    if (has(Steps::coupled))
        add_coupled_axis(dice, problem);
    if (is_round_trip)
        choose_middle(dice, problem, has(Steps::round_trips | Steps::lists));
    if (!is_plain)
        choose_extents_and_formats(dice, problem);
    if (has(Steps::coupled))
        choose_coupled_extents(dice, problem);
    const std::array<bool, 2> listed =
        has(Steps::lists) ? choose_listed_sides(dice, problem) : std::array<bool, 2>{};
    const int ghosted = has(Steps::ghosts) ? dice.among({1, 2, 3}) : 0;
    for (const bfft_side side : both_sides)
        if (!listed[side] && ((ghosted >> side & 1) != 0 || (ghosted != 0 && listed[1 - side])))
            choose_ghosts(dice, problem, side);
    if (ghosted == 3 && !has(Steps::lists) &&
        problem.extents(BFFT_INPUT) == problem.extents(BFFT_OUTPUT) && dice.one_in(2))
        problem.sides[BFFT_OUTPUT].ghosts = problem.sides[BFFT_INPUT].ghosts;
    choose_the_rest(dice, problem, ranks, size, listed);
    if (dice.one_in(2))
        problem = with_exchange_choices(problem, seed, ranks);
    if (has(Steps::layouts))
        choose_whole_axes(dice, problem);
    if (dice.one_in(6))
        reverse_strides(dice, problem);
    return problem;
}

} // namespace

Problem random_problem(int64_t seed, int ranks, Size size)
{
    return make_problem(seed, ranks, size, false);
}

Problem random_exchange_problem(int64_t seed, int ranks, Size size)
{
    return with_exchange_choices(make_problem(seed, ranks, size, false), seed, ranks);
}

Problem random_solver_problem(int64_t seed, int ranks, Size size)
{
    const Problem problem = make_problem(seed, ranks, size, true);
    return seed % 3 == 0 ? with_exchange_choices(problem, seed, ranks) : problem;
}

Problem random_reversed_problem(int64_t seed, int ranks, Size size)
{
    Problem problem = (seed % 2 == 0 ? random_problem : random_solver_problem)(seed, ranks, size);
    Dice dice(static_cast<uint64_t>(seed) + 0x5151);
    reverse_strides(dice, problem);
    return problem;
}

ProblemMaker random_steps(unsigned features)
{
    return [=](int64_t seed, int ranks, Size size) {
        return make_step_problem(seed, ranks, size, features);
    };
}
