#include "pass_case.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace
{

Value root(int64_t k, int64_t n, bool backward)
{
    long double angle = 2 * std::acos(-1.0L) * static_cast<long double>(k % n) / n;
    return {std::cos(angle), backward ? std::sin(angle) : -std::sin(angle)};
}

// Row-major, over the whole index space.
int64_t flatten(const bfft_pass &pass, const Coordinates &at)
{
    int64_t index = 0;
    for (int d = 0; d < pass.ndim; d++)
        index = index * pass.extent[d] + at[d];
    return index;
}

Value modulation_at(const PassCase &given, bfft_side view, const Coordinates &at)
{
    const bfft_modulation &modulation = given.modulations[view];
    const bfft_line &line = given.pass.ops[0].line;
    int64_t x = modulation.origin;
    for (int d = 0; d < given.pass.ndim; d++)
        x += modulation.weight[d] * at[d];
    if (modulation.kind == BFFT_MODULATE_TWIDDLE)
        return root(at[line.dim] * x, modulation.period, bfft_line_is_backward(&line));
    const std::vector<double> &table = given.buffers[modulation.buffer];
    return {table.at(2 * x), table.at(2 * x + 1)};
}

void transform_line(const bfft_line &line, const std::vector<Value> &roots, Value *first,
                    int64_t step)
{
    int64_t n = line.length;
    std::vector<Value> in(n);
    for (int64_t j = 0; j < n; j++) {
        in[j] = first[j * step];
        if (line.kind == BFFT_LINE_C2R && 2 * j % n == 0)
            in[j] = in[j].real();
        else if (line.kind == BFFT_LINE_C2R && 2 * j > n)
            in[j] = std::conj(in[n - j]);
    }
    for (int64_t k = 0; k < n; k++) {
        long double re = 0, im = 0;
        for (int64_t j = 0, power = 0; j < n; j++, power += power + k < n ? k : k - n) {
            re += in[j].real() * roots[power].real() - in[j].imag() * roots[power].imag();
            im += in[j].real() * roots[power].imag() + in[j].imag() * roots[power].real();
        }
        first[k * step] = {re, im};
    }
}

// The sums of FFTW's manual. An input that is its own mirror image counts once, and others twice.
void transform_trig_line(const bfft_line &line, const std::vector<Value> &roots, Value *first,
                         int64_t step)
{
    const int64_t n = line.length, period = static_cast<int64_t>(roots.size());
    const int type = bfft_line_facts(&line)->trig_type;
    const bool sine = bfft_line_facts(&line)->sine;
    std::vector<Value> in(n);
    for (int64_t j = 0; j < n; j++) {
        const bool once =
            sine ? type == 3 && j == n - 1 : (type % 2 == 1 && j == 0) || (type == 1 && j == n - 1);
        in[j] = first[j * step] * (once ? 1.0L : 2.0L);
    }
    const int64_t twice_first_input = type % 2 == 0 ? 1 : 2 * sine;
    const int64_t twice_first_mode = type > 2 ? 1 : 2 * sine;
    for (int64_t k = 0; k < n; k++) {
        Value sum = 0;
        for (int64_t j = 0; j < n; j++) {
            Value w = roots[(2 * j + twice_first_input) * (2 * k + twice_first_mode) % period];
            sum += in[j] * (sine ? -w.imag() : w.real());
        }
        first[k * step] = sum;
    }
}

void transform(const bfft_pass &pass, const bfft_line &line, std::vector<Value> &field)
{
    const bool trig = bfft_line_is_trig(&line);
    const int64_t period = trig ? 4 * bfft_line_logical_length(&line) : line.length;
    std::vector<Value> roots(period);
    for (int64_t k = 0; k < period; k++)
        roots[k] = root(k, period, bfft_line_is_backward(&line));
    Coordinates unit{};
    unit[line.dim] = 1;
    int64_t step = flatten(pass, unit);
    for (int64_t first = 0; first < static_cast<int64_t>(field.size()); first++)
        if (first / step % line.length == 0)
            (trig ? transform_trig_line : transform_line)(line, roots, &field[first], step);
}

// Where the parts of an element are. The imaginary one has the buffer -1 if there is none.
std::array<StoredReal, 2> parts_of(const bfft_view &view, const Element &element)
{
    const bfft_segment &s = element.segment;
    if (view.real || s.imaginary)
        return {{{s.buffer, element.offset, 0}, {view.real ? -1 : s.imaginary, element.offset, 0}}};
    return {{{s.buffer, 2 * element.offset, 0}, {s.buffer, 2 * element.offset + 1, 0}}};
}

Value stored_value(const PassCase &given, bfft_side view, const Element &element)
{
    const auto [re, im] = parts_of(given.pass.views[view], element);
    return {given.buffers[re.buffer].at(re.index),
            im.buffer < 0 ? 0 : given.buffers[im.buffer].at(im.index)};
}

void apply_middle(const PassCase &given, std::vector<Value> &field)
{
    const bfft_view &view = given.pass.views[BFFT_MULTIPLIER];
    const bool meets = given.middle.kind == BFFT_OP_MEET;
    Coordinates unit{};
    unit[given.middle.line.dim] = 1;
    const int64_t step = flatten(given.pass, unit);
    for_each_element(given, BFFT_MULTIPLIER, [&](const Element &element) {
        Value *first = &field[flatten(given.pass, element.at)];
        const Value stored = stored_value(given, BFFT_MULTIPLIER, element);
        std::vector<Value> entries(meets ? given.middle.line.length : 1);
        for (size_t e = 0; e < entries.size(); e++)
            entries[e] = given.middle.real_values ? first[e * step].real() : first[e * step];
        for (size_t e = 0; e < entries.size(); e++)
            first[e * step] = view.callbacks
                                  ? mix_entries(entries, e, index_of(view, element), stored.real())
                              : meets ? entries[e]
                                      : entries[e] * stored;
    });
}

// The sum of squares that a round trip would give back, if it changed nothing in the middle.
long double returned_norm(const PassCase &given)
{
    long double count = 0;
    for_each_element(given, BFFT_INPUT, [&](const Element &) { count++; });
    const long double gain = given.pass.scale * bfft_line_logical_length(&given.pass.ops[0].line);
    // Inputs are uniform between -1 and 1.
    return count * gain * gain / 3;
}

} // namespace

Value mix_entries(const std::vector<Value> &entries, size_t e, const Index &index,
                  long double stored)
{
    int64_t sum = 0;
    for (size_t axis = 0; axis < index.size(); axis++)
        sum += index[axis] * static_cast<int64_t>(axis + 1);
    const long double factor = 1 + static_cast<long double>(sum % 7) / 8;
    return entries[e] * factor + entries[(e + 1) % entries.size()] * (stored / 4);
}

Index index_of(const bfft_view &view, const Element &element)
{
    Index index{};
    std::copy(element.segment.index, element.segment.index + BFFT_MAX_DIMS, index.begin());
    for (int d = 0; d < BFFT_PASS_MAX_DIMS; d++)
        index[view.axis_of[d]] += element.in_segment[d] * element.segment.index_step[d];
    return index;
}

void for_each_element(const PassCase &given, bfft_side side,
                      const std::function<void(const Element &)> &visit)
{
    const bfft_view &view = given.pass.views[side];
    const int ndim = given.pass.ndim;
    const std::vector<int64_t> end = given.extents_of(side);
    Coordinates at{};
    for (int d = 0; d < ndim;) {
        int64_t entry = 2 * at[view.dim];
        if (view.lookup.present)
            entry = given.lookups[side].at(
                std::inner_product(at.begin(), at.end(), view.lookup.weight, view.lookup.origin));
        for (const bfft_segment &s : given.segments[side]) {
            if (entry < 2 * s.begin || entry >= 2 * s.end)
                continue;
            Coordinates inside = at;
            inside[view.dim] = entry / 2 - s.begin;
            visit({s, at, inside,
                   std::inner_product(inside.begin(), inside.end(), s.stride, s.offset),
                   entry % 2 == 1});
        }
        for (d = 0; d < ndim && ++at[d] == end[d]; d++)
            at[d] = 0;
    }
}

std::vector<StoredReal> reference_results(const PassCase &given)
{
    const bfft_pass &pass = given.pass;
    int64_t size = 1;
    for (int d = 0; d < pass.ndim; d++)
        size *= pass.extent[d];
    std::vector<Value> field(size);
    for_each_element(given, BFFT_INPUT, [&](const Element &element) {
        Value value = stored_value(given, BFFT_INPUT, element) * (element.doubled ? 2.0L : 1.0L);
        value = {value.real() * element.segment.re_scale, value.imag() * element.segment.im_scale};
        if (given.modulations[BFFT_INPUT].kind != BFFT_MODULATE_NONE)
            value *= modulation_at(given, BFFT_INPUT, element.at);
        field[flatten(pass, element.at)] = value;
    });
    for (int k = 0; k < pass.op_count; k++) {
        if (pass.ops[k].line.kind != BFFT_LINE_COPY)
            transform(pass, pass.ops[k].line, field);
        if (k == 0 && given.middle.kind != BFFT_OP_NONE)
            apply_middle(given, field);
    }
    std::vector<StoredReal> results;
    for_each_element(given, BFFT_OUTPUT, [&](const Element &element) {
        Value value = field[flatten(pass, element.at)] * static_cast<long double>(pass.scale);
        if (given.modulations[BFFT_OUTPUT].kind != BFFT_MODULATE_NONE)
            value *= modulation_at(given, BFFT_OUTPUT, element.at);
        if (pass.views[BFFT_OUTPUT].adds)
            value += stored_value(given, BFFT_OUTPUT, element);
        const auto [re, im] = parts_of(pass.views[BFFT_OUTPUT], element);
        results.push_back({re.buffer, re.index, value.real() * element.segment.re_scale});
        if (im.buffer >= 0)
            results.push_back({im.buffer, im.index, value.imag() * element.segment.im_scale});
    });
    return results;
}

void check_results(const PassCase &given, const std::vector<StoredReal> &expected, Buffers after)
{
    long double error = 0, norm = 0;
    for (const StoredReal &real : expected) {
        double &found = after[real.buffer][real.index];
        error += (found - real.value) * (found - real.value);
        norm += real.value * real.value;
        found = given.buffers[real.buffer][real.index];
    }
    // A few results may all be small by chance, while their errors follow the size of the inputs.
    if (expected.size() < 16)
        norm += given.pass.ops[0].line.length;
    // A round trip may store only where it loaded zeros, and then its results cancel.
    if (given.middle.kind != BFFT_OP_NONE && given.pass.op_count == 2)
        norm = std::max(norm, returned_norm(given));
    long double tolerance = given.pass.precision == BFFT_F64 ? 1e-15L : 5e-7L;
    EXPECT_LE(std::sqrt(error), tolerance * std::sqrt(norm));
    EXPECT_TRUE(after == given.buffers) << "memory outside the store's view changed";
}
