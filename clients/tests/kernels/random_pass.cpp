#include "pass_case.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace
{

class Maker
{
public:
    Maker(PassCase &made, std::mt19937_64 &random, Features features)
        : made_(made), pass_(made.pass), random_(random), features_(features)
    {
    }

    bool one_in(int64_t n)
    {
        return pick(random_, 1, n) == 1;
    }

    void make_view(bool store, bool real, bool may_modulate)
    {
        bfft_view &view = store ? pass_.views[BFFT_OUTPUT] : pass_.views[BFFT_INPUT];
        view.real = real;
        view.callbacks = features_.callbacks && !one_in(3);
        view.adds = store && features_.adds;
        view.callbacks &= !view.adds;
        std::vector<int64_t> extent = made_.extents_of(store ? BFFT_OUTPUT : BFFT_INPUT);
        int line_dim = pass_.ops[store ? pass_.op_count - 1 : 0].line.dim;
        view.dim = line_dim;
        if (features_.lookups && !one_in(4))
            make_lookup(store, extent);
        std::vector<bfft_segment> &segments = made_.segments[store];
        segments = cut_line(extent[line_dim]);
        std::vector<int> order = random_order();
        int buffer = new_buffer();
        for (bfft_segment &segment : segments) {
            if (odd(6))
                order = random_order();
            segment.buffer = view.callbacks || one_in(2) ? buffer : new_buffer();
            extent[line_dim] = segment.end - segment.begin;
            lay_out(segment, extent, order, real);
            for (int d = 0; d < pass_.ndim; d++)
                if (d != line_dim && view.lookup.weight[d])
                    segment.stride[d] = segment.index_step[d] = 0;
            if (view.adds)
                segment.re_scale = segment.im_scale = 1;
        }
        if (features_.planar && !real && !view.callbacks)
            make_planar(segments[0]);
        for (int d = 0; d < pass_.ndim; d++)
            view.axis_of[d] = pass_.ndim - 1 - d;
        view.segments = segments.data();
        view.segment_count = static_cast<int>(segments.size());
        if (may_modulate && !features_.lookups && !features_.adds && odd(2))
            made_.modulations[store] = one_in(2) ? twiddle() : table();
    }

    void make_multiplier()
    {
        bfft_view &view = pass_.views[BFFT_MULTIPLIER];
        const bool meets = made_.middle.kind == BFFT_OP_MEET;
        view.dim = pass_.ops[0].line.dim;
        view.real = made_.middle.real_values || one_in(2);
        view.callbacks = meets ? !one_in(10) : one_in(2);
        std::vector<int64_t> extent = made_.extents_of(BFFT_MULTIPLIER);
        bfft_segment segment{};
        segment.end = meets && made_.omits_transforms ? pass_.extent[view.dim] : extent[view.dim];
        segment.re_scale = segment.im_scale = 1;
        segment.buffer = new_buffer();
        lay_out(segment, extent, random_order(), view.real);
        for (int d = 0; d < pass_.ndim; d++) {
            view.axis_of[d] = pass_.ndim - 1 - d;
            if ((meets && d == made_.middle.line.dim) || (d != view.dim && one_in(4)))
                segment.stride[d] = 0;
        }
        made_.segments[BFFT_MULTIPLIER] = {segment};
        view.segments = made_.segments[BFFT_MULTIPLIER].data();
        view.segment_count = 1;
    }

    bool odd(int64_t n)
    {
        return features_.oddities && one_in(n);
    }

private:
    // Leaves the extents of what the view holds, with all its entries along the line.
    void make_lookup(bool store, std::vector<int64_t> &extent)
    {
        bfft_view &view = pass_.views[store];
        view.lookup.present = true;
        view.lookup.origin = pick(random_, 0, 5);
        int64_t size = 1;
        for (int d : random_order()) {
            if (d == view.dim || (!couples(d) && one_in(2))) {
                view.lookup.weight[d] = size;
                size *= std::exchange(extent[d], 1);
            }
        }
        std::vector<int32_t> &table = made_.lookups[store];
        table.assign(size, -1);
        const bool doubles = !features_.in_place && one_in(4);
        int32_t count = 0;
        for (int32_t &entry : table)
            if (count == 0 || !one_in(3))
                entry = 2 * count++ + (doubles && one_in(3));
        if (one_in(2))
            for (int64_t k = 1; k < size; k++)
                std::swap(table[k], table[pick(random_, 0, k)]);
        table.insert(table.begin(), view.lookup.origin, INT32_MAX);
        extent[view.dim] = count;
    }

    bool couples(int dim) const
    {
        return made_.middle.kind == BFFT_OP_MEET && dim == made_.middle.line.dim;
    }

    void make_planar(bfft_segment &segment)
    {
        const int64_t reals = static_cast<int64_t>(made_.buffers[segment.buffer].size());
        segment.buffer = new_buffer();
        segment.imaginary = new_buffer();
        add_reals(segment.buffer, reals / 2);
        add_reals(segment.imaginary, reals / 2);
    }

    std::vector<int> random_order()
    {
        std::vector<int> order(pass_.ndim);
        std::iota(order.rbegin(), order.rend(), 0);
        for (int k = 1; k < pass_.ndim; k++)
            if (one_in(2))
                std::swap(order[k], order[pick(random_, 0, k)]);
        return order;
    }

    int new_buffer()
    {
        made_.buffers.emplace_back();
        return static_cast<int>(made_.buffers.size()) - 1;
    }

    void add_reals(int buffer, int64_t count)
    {
        for (int64_t k = 0; k < count; k++)
            made_.buffers[buffer].push_back(static_cast<double>(pick(random_, -65536, 65536)) /
                                            65536);
    }

    std::vector<bfft_segment> cut_line(int64_t count)
    {
        std::vector<bfft_segment> segments;
        int64_t pieces = features_.pieces ? pick(random_, 1, 4) : 1;
        for (int64_t begin = 0; begin < count && pieces > 0; pieces--) {
            bfft_segment segment{};
            segment.begin = odd(8) ? pick(random_, begin, count - 1) : begin;
            segment.end = pieces > 1 || odd(8) ? pick(random_, segment.begin + 1, count) : count;
            segment.re_scale = odd(8) ? 0.5 : 1;
            segment.im_scale = odd(8) ? -1 : 1;
            segments.push_back(segment);
            begin = segment.end;
        }
        return segments;
    }

    void lay_out(bfft_segment &segment, const std::vector<int64_t> &extent,
                 const std::vector<int> &order, bool real)
    {
        int64_t parts = real ? 1 : 2;
        int64_t used = static_cast<int64_t>(made_.buffers[segment.buffer].size()) / parts;
        bool aligned = one_in(2);
        int64_t stride = odd(8) ? 2 : 1;
        segment.offset = (used + 15) / 16 * 16;
        int64_t start = segment.offset;
        for (int d : order) {
            bool reversed = odd(10);
            segment.stride[d] = reversed ? -stride : stride;
            segment.offset += reversed ? stride * (extent[d] - 1) : 0;
            segment.index_step[d] = one_in(5) ? pick(random_, -2, 3) : 1;
            segment.index[d] = pick(random_, 0, 1000);
            stride *= extent[d];
            stride = aligned ? (stride + 15) / 16 * 16 : stride + pick(random_, 0, 1);
        }
        add_reals(segment.buffer, (start + stride - used) * parts);
    }

    bfft_modulation twiddle()
    {
        bfft_modulation modulation{};
        modulation.kind = BFFT_MODULATE_TWIDDLE;
        int64_t largest = modulation.origin = pick(random_, 0, 9);
        for (int d = 0; d < pass_.ndim; d++) {
            modulation.weight[d] = d == pass_.ops[0].line.dim ? 0 : pick(random_, 0, 5);
            largest += modulation.weight[d] * (pass_.extent[d] - 1);
        }
        modulation.period = pass_.ops[0].line.length * (largest + 1);
        return modulation;
    }

    bfft_modulation table()
    {
        bfft_modulation modulation{};
        modulation.kind = BFFT_MODULATE_TABLE;
        modulation.buffer = new_buffer();
        int64_t largest = modulation.origin = pick(random_, 0, 9);
        for (int d = 0; d < pass_.ndim; d++) {
            modulation.weight[d] = pick(random_, 0, 3);
            largest += modulation.weight[d] * (pass_.extent[d] - 1);
        }
        add_reals(modulation.buffer, 2 * (largest + 1));
        return modulation;
    }

    PassCase &made_;
    bfft_pass &pass_;
    std::mt19937_64 &random_;
    Features features_;
};

void add_transform(bfft_pass &pass, const bfft_line &line)
{
    pass.ops[pass.op_count].kind = BFFT_OP_TRANSFORM;
    pass.ops[pass.op_count++].line = line;
}

void add_middle(PassCase &made, std::mt19937_64 &random, const Shape &shape, bool in_place)
{
    bfft_op &middle = made.middle;
    middle.kind = shape.middle;
    middle.view = BFFT_MULTIPLIER;
    if (shape.lines[0].kind != BFFT_LINE_COPY) {
        add_transform(made.pass, bfft_line_inverse(&shape.lines[0]));
        made.pass.scale /= static_cast<double>(bfft_line_logical_length(&shape.lines[0]));
    }
    if (middle.kind != BFFT_OP_MEET)
        return;
    middle.line = {BFFT_LINE_COUPLED, shape.coupled_dim, shape.extent[shape.coupled_dim]};
    for (int64_t &entries : middle.entries)
        entries = shape.omits_transforms || pick(random, 0, 1)
                      ? middle.line.length
                      : pick(random, 1, middle.line.length);
    if (in_place)
        middle.entries[BFFT_OUTPUT] = std::min(middle.entries[0], middle.entries[1]);
}

void make_views(PassCase &made, Maker &maker, const Shape &shape, Features features)
{
    bfft_pass &pass = made.pass;
    const bool has_middle = shape.middle != BFFT_OP_NONE;
    bool from_reals = shape.lines.front().kind == BFFT_LINE_R2C;
    bool to_reals = pass.ops[pass.op_count - 1].line.kind == BFFT_LINE_C2R;
    bool copy = shape.lines[0].kind == BFFT_LINE_COPY;
    bool real_copy = copy && maker.one_in(2);
    bool trig = bfft_line_is_trig(&shape.lines[0]);
    bool all_real = real_copy || (trig && !maker.one_in(4)), may_differ = !copy && !trig;
    bool may_modulate = pass.op_count == 1 && !real_copy && !trig && !shape.omits_transforms;
    maker.make_view(false, from_reals || all_real || (may_differ && maker.odd(8)),
                    may_modulate && !from_reals);
    const bool plain = pass.op_count == 1 || !(features.pieces || features.oddities);
    if (features.in_place && !features.adds &&
        (has_middle || (!from_reals && !to_reals && plain))) {
        made.segments[1] = made.segments[0];
        made.segments[1].back().end +=
            shape.lines.size() == 2 ? shape.lines[1].length - shape.lines[0].length : 0;
        pass.views[BFFT_OUTPUT] = pass.views[BFFT_INPUT];
        pass.views[BFFT_OUTPUT].segments = made.segments[1].data();
        pass.views[BFFT_OUTPUT].dim = shape.lines.back().dim;
        made.modulations[1] = made.modulations[0];
        made.lookups[1] = made.lookups[0];
        return;
    }
    maker.make_view(true, to_reals || all_real || (may_differ && maker.odd(8)),
                    may_modulate && !to_reals);
}

} // namespace

int64_t pick(std::mt19937_64 &random, int64_t low, int64_t high)
{
    return low + static_cast<int64_t>(random() % static_cast<uint64_t>(high - low + 1));
}

void make_random_pass(PassCase &made, std::mt19937_64 &random, bfft_precision precision,
                      const Shape &shape, Features features)
{
    bfft_pass &pass = made.pass;
    Maker maker(made, random, features);
    pass.precision = precision;
    pass.ndim = static_cast<int>(shape.extent.size());

    std::copy(shape.extent.begin(), shape.extent.end(), pass.extent);
    for (const bfft_line &line : shape.lines)
        add_transform(pass, line);
    pass.scale = maker.one_in(2) || features.adds ? 1 : 0.3;
    made.omits_transforms = shape.omits_transforms;
    if (shape.middle != BFFT_OP_NONE)
        add_middle(made, random, shape, features.in_place);
    make_views(made, maker, shape, features);
    if (shape.middle != BFFT_OP_NONE) {
        made.middle.real_values =
            bfft_line_gives_reals(&shape.lines[0], pass.views[BFFT_INPUT].real);
        maker.make_multiplier();
    }
    for (int side = 0; side < BFFT_SIDE_COUNT; side++)
        pass.views[side].lookup.buffer = static_cast<int>(made.buffers.size()) + side;
}

std::vector<int64_t> PassCase::extents_of(bfft_side view) const
{
    std::vector<int64_t> extent(pass.extent, pass.extent + pass.ndim);
    for (int k = 0; k < pass.op_count; k++) {
        const bfft_line *line = &pass.ops[k].line;
        // A round trip's load and middle are on either side of its first line.
        if (k == 0 || middle.kind == BFFT_OP_NONE || view == BFFT_OUTPUT)
            extent[line->dim] =
                view == BFFT_INPUT ? bfft_line_input_count(line) : bfft_line_output_count(line);
    }
    if (middle.kind == BFFT_OP_MEET)
        extent[middle.line.dim] = view == BFFT_MULTIPLIER ? 1 : middle.entries[view];
    return extent;
}

bfft_pass PassCase::whole() const
{
    bfft_pass whole = pass;
    whole.op_count = 0;
    const auto modulate = [&](bfft_side view) {
        bfft_op op{};
        op.kind = BFFT_OP_MODULATE;
        op.view = view;
        op.modulation = modulations[view];
        if (op.modulation.kind != BFFT_MODULATE_NONE)
            bfft_pass_add_op(&whole, op);
    };
    modulate(BFFT_INPUT);
    for (int k = 0; k < pass.op_count; k++) {
        if (!omits_transforms)
            bfft_pass_add_op(&whole, pass.ops[k]);
        if (k == 0 && middle.kind != BFFT_OP_NONE)
            bfft_pass_add_op(&whole, middle);
    }
    modulate(BFFT_OUTPUT);
    return whole;
}

std::string describe(const PassCase &given)
{
    const bfft_pass &pass = given.pass;
    std::string text = pass.precision == BFFT_F64 ? "f64" : "f32";
    auto add = [&](const char *label, const int64_t *numbers, int count) {
        text += label;
        for (int k = 0; k < count; k++)
            text += " " + std::to_string(numbers[k]);
    };
    add(", extents", pass.extent, pass.ndim);
    for (int k = 0; k < pass.op_count; k++)
        text += ", kind " + std::to_string(pass.ops[k].line.kind) + " along " +
                std::to_string(pass.ops[k].line.dim);
    if (given.middle.kind != BFFT_OP_NONE) {
        text += ", middle " + std::to_string(given.middle.kind) + " along " +
                std::to_string(given.middle.line.dim);
        add(", entries", given.middle.entries, BFFT_SIDE_COUNT);
    }
    for (const bfft_view *view : {&pass.views[BFFT_INPUT], &pass.views[BFFT_OUTPUT]}) {
        text += std::string(view->real ? "\nreal" : "\ncomplex") +
                (view->callbacks ? ", callbacks" : "") + ", modulation " +
                std::to_string(given.modulations[view - pass.views].kind);
        if (view->lookup.present)
            add(", lookup weights", view->lookup.weight, pass.ndim);
        for (int s = 0; s < view->segment_count; s++) {
            add("; from", &view->segments[s].begin, 1);
            add(" to", &view->segments[s].end, 1);
            add(", strides", view->segments[s].stride, pass.ndim);
        }
    }
    return text;
}
