#include "harness/problem.h"

#include "harness/formats.h"
#include "harness/settings.h"

#include <algorithm>

namespace
{

bool has_large_prime_factor(int64_t length)
{
    for (int64_t factor = 2; factor <= 31; factor++)
        while (length % factor == 0)
            length /= factor;
    return length > 1;
}

const char *const format_texts[] = {"", "+f32", "+f16", "+bf16"};
const char *const callback_texts[] = {"",        "+flag-only", "+mirrored", "+detached",
                                      "+narrow", "+assorted",  "+stored"};

std::string list_text(const Shape &indices)
{
    return "{" + (indices.size() <= 48 ? join(indices, ",") : "...") + "}";
}

std::string ghosts_text(const Side &side, int ndim)
{
    std::string text;
    for (int axis = 0; axis < ndim; axis++) {
        const Ghosts &ghosts = side.ghosts[axis];
        if (ghosts.before != 0 || ghosts.after != 0)
            text += "+ghosts" + std::to_string(axis) + "(" +
                    join({ghosts.before, ghosts.after}, ",") + (ghosts.wraps ? ",wrap)" : ")");
        if ((side.whole_axes >> axis & 1) != 0)
            text += "+whole" + std::to_string(axis);
    }
    return text;
}

std::string side_text(const Side &side, int ndim)
{
    static const char *const layouts[] = {"same",    "slabs",      "pencils",  "blocks",
                                          "fastest", "replicated", "fastest-c"};
    std::string text = side.layout ? layouts[*side.layout] : "";
    text += join({side.named_grid.begin(), side.named_grid.end()}, "x");
    for (size_t i = 0; i < side.added.size(); i++)
        text += (text.empty() ? "r" : ";r") + std::to_string(side.added[i].rank) +
                to_string(side.added[i].brick, ndim) +
                (side.lists.empty() ? "" : list_text(side.lists[i]));
    return (text.empty() ? "default" : text) + ghosts_text(side, ndim) +
           callback_texts[static_cast<int>(side.callbacks)] +
           format_texts[side.format - BFFT_FORMAT_NATIVE] + (side.planar ? "+planar" : "") +
           (side.kept.empty() ? "" : "+" + join(side.kept, "x"));
}

std::string devices_text(const std::vector<std::vector<bfft_device>> &devices)
{
    std::string text;
    for (const std::vector<bfft_device> &of_rank : devices) {
        text += text.empty() ? " devices=" : ";";
        for (const bfft_device &device : of_rank)
            text += device.backend == BFFT_CPU ? "c" : std::to_string(device.index);
    }
    return text;
}

std::string flags_text(unsigned flags)
{
    std::string text;
    text += (flags & BFFT_IN_PLACE) != 0 ? " in-place" : "";
    text += (flags & BFFT_DESTROY_INPUT) != 0 ? " destroy-input" : "";
    text += (flags & BFFT_NORMALIZE) != 0 ? " normalize" : "";
    text += (flags & BFFT_USER_WORK) != 0 ? " user-work" : "";
    return text;
}

} // namespace

Problem::Problem(Transform transform, Shape logical_lengths)
    : kind(transform.kind), precision(transform.precision), lengths(std::move(logical_lengths)),
      axes(lengths.size(), kind == BFFT_R2R ? BFFT_AXIS_BATCH : BFFT_AXIS_DFT)
{
}

Problem &Problem::on_devices(int count, int ranks)
{
    devices.assign(ranks, {});
    for (int rank = 0; rank < ranks; rank++)
        for (int i = 0; i < count; i++)
            devices[rank].push_back(test_device(rank + i));
    return *this;
}

Problem &Problem::with_batch(int axis)
{
    axes[axis] = BFFT_AXIS_BATCH;
    return *this;
}

Problem &Problem::with_axes(std::vector<bfft_axis> kinds)
{
    axes = std::move(kinds);
    return *this;
}

Problem &Problem::with_extents(bfft_side side, Shape kept)
{
    sides[side].kept = std::move(kept);
    return *this;
}

Problem &Problem::with_format(bfft_side side, bfft_format format, bool planar)
{
    sides[side].format = format;
    sides[side].planar = planar;
    return *this;
}

Problem &Problem::convolving(bfft_multiplier kind_of_multiplier, Callbacks mode)
{
    multiplier = kind_of_multiplier;
    multiply = mode;
    return *this;
}

Problem &Problem::with_coupled(int axis)
{
    axes[axis] = BFFT_AXIS_COUPLED;
    return *this;
}

Problem &Problem::with_shared(int axis)
{
    shared_axes |= 1U << axis;
    return *this;
}

Problem &Problem::with_ghosts(bfft_side side, int axis, Ghosts ghosts)
{
    sides[side].ghosts[axis] = ghosts;
    return *this;
}

Problem &Problem::with_whole_axis(bfft_side side, int axis)
{
    sides[side].whole_axes |= 1U << axis;
    return *this;
}

Problem &Problem::with_list(bfft_side side, int rank, Shape indices)
{
    const size_t width = std::max<size_t>(transformed_axes().size(), 1);
    Tiling &added = sides[side].added;
    added.push_back({rank, list_box(side, static_cast<int64_t>(indices.size() / width))});
    added.back().brick.device = test_device(static_cast<int64_t>(added.size()) - 1);
    sides[side].lists.push_back(std::move(indices));
    return *this;
}

Problem &Problem::with_grid(bfft_side side, const Shape &parts, int ranks)
{
    sides[side].added = deal(grid(extents(side), parts), ranks);
    return *this;
}

Problem &Problem::with_layouts(bfft_layout input, bfft_layout output)
{
    sides[BFFT_INPUT].layout = input;
    sides[BFFT_OUTPUT].layout = output;
    return *this;
}

Problem &Problem::with_callbacks(Callbacks load, Callbacks store)
{
    sides[BFFT_INPUT].callbacks = load;
    sides[BFFT_OUTPUT].callbacks = store;
    return *this;
}

Problem &Problem::with_flags(unsigned more)
{
    flags |= more;
    return *this;
}

Problem &Problem::with_option(const std::string &name, const std::string &value)
{
    options.emplace_back(name, value);
    return *this;
}

Problem &Problem::with_executions(int count)
{
    executions = count;
    return *this;
}

Problem &Problem::with_stated_strides()
{
    for (const bfft_side side : both_sides)
        for (Part &part : sides[side].added)
            if (part.brick.stride[0] == 0)
                part.brick = dense(side, part.brick);
    return *this;
}

Problem &Problem::in_place()
{
    return with_stated_strides().with_flags(BFFT_IN_PLACE);
}

int Problem::ndim() const
{
    return static_cast<int>(lengths.size());
}

int Problem::halved_axis() const
{
    if (named_halved_axis >= 0)
        return named_halved_axis;
    if (kind == BFFT_R2C || kind == BFFT_C2R)
        for (int axis = ndim() - 1; axis >= 0; axis--)
            if (axes[axis] == BFFT_AXIS_DFT)
                return axis;
    return -1;
}

int Problem::coupled_axis() const
{
    const auto found = std::find(axes.begin(), axes.end(), BFFT_AXIS_COUPLED);
    return found == axes.end() ? -1 : static_cast<int>(found - axes.begin());
}

Shape Problem::transformed_axes() const
{
    Shape found;
    for (int axis = 0; axis < ndim(); axis++)
        if (axes[axis] != BFFT_AXIS_BATCH && axes[axis] != BFFT_AXIS_COUPLED)
            found.push_back(axis);
    return found;
}

unsigned Problem::shared_mask() const
{
    const int coupled = coupled_axis();
    return shared_axes | (coupled < 0 ? 0 : 1U << coupled);
}

bool Problem::is_backward() const
{
    return kind == BFFT_C2C_BACKWARD || kind == BFFT_C2R;
}

bool Problem::is_round_trip() const
{
    return multiplier != BFFT_MULTIPLIER_NONE;
}

bool Problem::is_real(bfft_side side) const
{
    if (side == BFFT_MULTIPLIER)
        return multiplier == BFFT_MULTIPLIER_REAL;
    return reals(side) == 1;
}

bool Problem::is_spectrum(bfft_side side) const
{
    if (is_round_trip())
        return (side == BFFT_MULTIPLIER) != is_backward();
    return side == BFFT_MULTIPLIER || (side == BFFT_INPUT) == is_backward();
}

Shape Problem::whole_extents(bfft_side side) const
{
    Shape result = lengths;
    if (halved_axis() >= 0 && is_spectrum(side))
        result[halved_axis()] = lengths[halved_axis()] / 2 + 1;
    return result;
}

Shape Problem::extents(bfft_side side) const
{
    return side == BFFT_MULTIPLIER || sides[side].kept.empty() ? whole_extents(side)
                                                               : sides[side].kept;
}

int64_t Problem::real_bytes() const
{
    return precision == BFFT_F64 ? 8 : 4;
}

int Problem::reals(bfft_side side) const
{
    return kind == BFFT_R2R || (halved_axis() >= 0 && !is_spectrum(side)) ? 1 : 2;
}

bfft_format Problem::format(bfft_side side) const
{
    return side == BFFT_MULTIPLIER ? BFFT_FORMAT_NATIVE : sides[side].format;
}

bool Problem::is_planar(bfft_side side) const
{
    return side != BFFT_MULTIPLIER && sides[side].planar;
}

int64_t Problem::element_bytes(bfft_side side) const
{
    const int64_t bytes[] = {real_bytes(), 4, 2, 2};
    return bytes[format(side) - BFFT_FORMAT_NATIVE] * (is_real(side) || is_planar(side) ? 1 : 2);
}

bool Problem::has_ghosts(bfft_side side) const
{
    return side != BFFT_MULTIPLIER &&
           std::any_of(
               sides[side].ghosts.begin(), sides[side].ghosts.end(),
               [](const Ghosts &ghosts) { return ghosts.before != 0 || ghosts.after != 0; });
}

bfft_brick Problem::held_box(bfft_side side, bfft_brick brick) const
{
    if (element_count(brick, ndim()) == 0)
        return brick;
    for (int axis = 0; axis < ndim(); axis++) {
        if (side != BFFT_MULTIPLIER) {
            brick.lower[axis] -= sides[side].ghosts[axis].before;
            brick.upper[axis] += sides[side].ghosts[axis].after;
        } else if (axes[axis] == BFFT_AXIS_COUPLED) {
            brick.upper[axis] = 1;
        }
    }
    return brick;
}

bfft_brick Problem::dense(bfft_side side, bfft_brick brick) const
{
    bfft_brick held = held_box(side, brick);
    set_dense_strides(held, ndim());
    std::copy_n(held.stride, ndim(), brick.stride);
    return brick;
}

bfft_brick Problem::list_box(bfft_side side, int64_t count) const
{
    Shape upper = extents(side);
    const Shape listed = transformed_axes();
    for (const int64_t axis : listed)
        upper[axis] = axis == listed.back() ? count : 1;
    return box({}, upper);
}

const Side *Problem::listing(bfft_side side) const
{
    if (side == BFFT_MULTIPLIER)
        return nullptr;
    const Side &own = sides[side];
    const bool is_same = own.added.empty() && own.named_grid.empty() &&
                         own.layout.value_or(BFFT_LAYOUT_SAME) == BFFT_LAYOUT_SAME;
    const Side &source = is_same && is_round_trip() ? sides[1 - side] : own;
    return source.lists.empty() ? nullptr : &source;
}

const Shape *Problem::list_of(bfft_side side, int rank, size_t index) const
{
    const Side *source = listing(side);
    for (size_t i = 0; source != nullptr && i < source->added.size(); i++)
        if (source->added[i].rank == rank && index-- == 0)
            return &source->lists[i];
    return nullptr;
}

Room Problem::room(bfft_side side, const bfft_brick &brick) const
{
    const bfft_brick held = held_box(side, brick);
    const int64_t below = reach_below(held, ndim());
    return {below * element_bytes(side), (reach(held, ndim()) - below) * element_bytes(side)};
}

Callbacks Problem::callbacks(bfft_side side) const
{
    return side == BFFT_MULTIPLIER ? multiply : sides[side].callbacks;
}

int64_t Problem::logical_size() const
{
    int64_t size = 1;
    for (const int64_t axis : transformed_axes()) {
        const int64_t ends = axes[axis] == BFFT_AXIS_DCT1   ? -1
                             : axes[axis] == BFFT_AXIS_DST1 ? 1
                                                            : 0;
        size *= axes[axis] == BFFT_AXIS_DFT ? lengths[axis] : 2 * (lengths[axis] + ends);
    }
    return size;
}

long double Problem::total_scale() const
{
    return static_cast<long double>(scale) / ((flags & BFFT_NORMALIZE) != 0 ? logical_size() : 1);
}

bool Problem::is_replicated() const
{
    return sides[BFFT_OUTPUT].layout == BFFT_LAYOUT_REPLICATED;
}

std::string Problem::option(const std::string &name, const std::string &fallback) const
{
    const auto found = std::find_if(options.rbegin(), options.rend(),
                                    [&](const auto &entry) { return entry.first == name; });
    return found == options.rend() ? fallback : found->second;
}

unsigned Problem::all_flags() const
{
    return flags | (sides[BFFT_INPUT].callbacks != Callbacks::none ? BFFT_LOAD_CALLBACKS : 0) |
           (sides[BFFT_OUTPUT].callbacks != Callbacks::none ? BFFT_STORE_CALLBACKS : 0);
}

double Problem::tolerance() const
{
    const double arithmetic =
        (precision == BFFT_F64 ? 1e-15 : 5e-7) * (has_large_prime_factor(logical_size()) ? 2 : 1);
    // A convolution is two transforms. An exchange adds less than half a roundoff in the mean, and
    // exchanges add up as a random walk.
    return (arithmetic + 1.5 * unit_roundoff(exchange_format)) *
               (multiplier != BFFT_MULTIPLIER_NONE ? 2 : 1) +
           unit_roundoff(format(BFFT_OUTPUT));
}

Problem Problem::inverse() const
{
    static const bfft_kind opposite[] = {BFFT_C2C_BACKWARD, BFFT_C2C_FORWARD, BFFT_C2R, BFFT_R2C,
                                         BFFT_R2R};
    Problem result({opposite[kind], precision}, lengths);
    result.axes = axes;
    for (bfft_axis &axis : result.axes)
        for (const auto &[second, third] :
             {std::pair(BFFT_AXIS_DCT2, BFFT_AXIS_DCT3), std::pair(BFFT_AXIS_DST2, BFFT_AXIS_DST3)})
            axis = axis == second ? third : axis == third ? second : axis;
    for (const bfft_side side : both_sides) {
        const Side &other = sides[1 - side];
        result.with_extents(side, other.kept).with_format(side, other.format, other.planar);
        result.sides[side].added = other.added;
        result.sides[side].lists = other.lists;
        result.sides[side].ghosts = other.ghosts;
    }
    result.named_halved_axis = named_halved_axis;
    result.exchange_format = exchange_format;
    result.options = options;
    result.executions = 1;
    result.label = "inverse " + label;
    return result;
}

std::string Problem::to_string() const
{
    static const char *const kinds[] = {"c2c", "c2c-backward", "r2c", "c2r", "r2r"};
    static const char *const axis_texts[] = {"",   "b",  "c1", "c2", "c3",     "c4",
                                             "s1", "s2", "s3", "s4", "coupled"};
    std::string text = label.empty() ? "" : label + ": ";
    text += std::string(kinds[kind]) + (precision == BFFT_F64 ? " f64 " : " f32 ");
    for (int axis = 0; axis < ndim(); axis++)
        text += (axis > 0 ? "x" : "") + std::to_string(lengths[axis]) +
                axis_texts[axes[axis] - BFFT_AXIS_DFT] + (axis == named_halved_axis ? "h" : "") +
                ((shared_axes >> axis & 1) != 0 ? "-shared" : "");
    text += " in=" + side_text(sides[BFFT_INPUT], ndim());
    text += " out=" + side_text(sides[BFFT_OUTPUT], ndim());
    if (multiplier != BFFT_MULTIPLIER_NONE)
        text += std::string(is_real(BFFT_MULTIPLIER) ? " times=real" : " times=complex") +
                callback_texts[static_cast<int>(multiply)];
    if (exchange_format != BFFT_FORMAT_NATIVE)
        text += std::string(" exchange") + format_texts[exchange_format - BFFT_FORMAT_NATIVE];
    text += devices_text(devices) + flags_text(flags);
    text += scale != 1 ? " scale=" + std::to_string(scale) : "";
    text += streams ? " streams" : "";
    for (const auto &[name, value] : options)
        text.append(" ").append(name).append("=").append(value);
    return text;
}
