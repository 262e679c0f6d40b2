#include "harness/problem.h"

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

std::string side_text(const Side &side, int ndim)
{
    static const char *const layouts[] = {"same",   "slabs",   "pencils",
                                          "blocks", "fastest", "replicated"};
    static const char *const callbacks[] = {"",          "+flag-only", "+mirrored",
                                            "+detached", "+narrow",    "+assorted"};
    std::string text = side.layout ? layouts[*side.layout] : "";
    text += join({side.named_grid.begin(), side.named_grid.end()}, "x");
    for (const Part &part : side.added)
        text +=
            (text.empty() ? "r" : ";r") + std::to_string(part.rank) + to_string(part.brick, ndim);
    return (text.empty() ? "default" : text) + callbacks[static_cast<int>(side.callbacks)];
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

Problem &Problem::in_place()
{
    for (Side &side : sides)
        for (Part &part : side.added)
            if (part.brick.stride[0] == 0)
                set_dense_strides(part.brick, ndim());
    return with_flags(BFFT_IN_PLACE);
}

int Problem::ndim() const
{
    return static_cast<int>(lengths.size());
}

int Problem::halved_axis() const
{
    if (kind == BFFT_R2C || kind == BFFT_C2R)
        for (int axis = ndim() - 1; axis >= 0; axis--)
            if (axes[axis] == BFFT_AXIS_DFT)
                return axis;
    return -1;
}

bool Problem::is_real(bfft_side side) const
{
    return kind == BFFT_R2R || kind == (side == BFFT_INPUT ? BFFT_R2C : BFFT_C2R);
}

Shape Problem::extents(bfft_side side) const
{
    Shape result = lengths;
    if (halved_axis() >= 0 && !is_real(side))
        result[halved_axis()] = lengths[halved_axis()] / 2 + 1;
    return result;
}

int64_t Problem::real_bytes() const
{
    return precision == BFFT_F64 ? 8 : 4;
}

int64_t Problem::element_bytes(bfft_side side) const
{
    return real_bytes() * (is_real(side) ? 1 : 2);
}

int64_t Problem::logical_size() const
{
    int64_t size = 1;
    for (int axis = 0; axis < ndim(); axis++)
        size *= axes[axis] == BFFT_AXIS_DFT ? lengths[axis] : 1;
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
    return (precision == BFFT_F64 ? 1e-15 : 5e-7) *
           (has_large_prime_factor(logical_size()) ? 2 : 1);
}

Problem Problem::inverse() const
{
    static const bfft_kind opposite[] = {BFFT_C2C_BACKWARD, BFFT_C2C_FORWARD, BFFT_C2R, BFFT_R2C,
                                         BFFT_R2R};
    Problem result({opposite[kind], precision}, lengths);
    result.axes = axes;
    result.sides[BFFT_INPUT].added = sides[BFFT_OUTPUT].added;
    result.sides[BFFT_OUTPUT].added = sides[BFFT_INPUT].added;
    result.options = options;
    result.executions = 1;
    result.label = "inverse " + label;
    return result;
}

std::string Problem::to_string() const
{
    static const char *const kinds[] = {"c2c", "c2c-backward", "r2c", "c2r", "r2r"};
    std::string text = label.empty() ? "" : label + ": ";
    text += std::string(kinds[kind]) + (precision == BFFT_F64 ? " f64 " : " f32 ");
    for (int axis = 0; axis < ndim(); axis++)
        text += (axis > 0 ? "x" : "") + std::to_string(lengths[axis]) +
                (axes[axis] == BFFT_AXIS_BATCH ? "b" : "");
    text += " in=" + side_text(sides[BFFT_INPUT], ndim());
    text += " out=" + side_text(sides[BFFT_OUTPUT], ndim());
    text += devices_text(devices) + flags_text(flags);
    text += scale != 1 ? " scale=" + std::to_string(scale) : "";
    text += streams ? " streams" : "";
    for (const auto &[name, value] : options)
        text.append(" ").append(name).append("=").append(value);
    return text;
}
