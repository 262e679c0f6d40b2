#include "harness/reference.h"

#include "harness/elements.h"

#include <fftw3.h>

#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <tuple>

namespace
{

Shape dense_strides(const Shape &extents)
{
    Shape strides(extents.size(), 1);
    for (size_t axis = extents.size() - 1; axis > 0; axis--)
        strides[axis - 1] = strides[axis] * extents[axis];
    return strides;
}

fftwl_complex *for_fftw(std::vector<Exact> &values)
{
    return reinterpret_cast<fftwl_complex *>(values.data());
}

void run_once(fftwl_plan plan)
{
    if (plan == nullptr)
        throw std::runtime_error("FFTW made no plan");
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

// FFTW's description of some axes to transform, and of the loops over the others.
struct Dimensions {
    Dimensions(const Shape &lengths, const Shape &from, const Shape &to, unsigned axis_mask)
    {
        const Shape from_strides = dense_strides(from);
        const Shape to_strides = dense_strides(to);
        for (size_t axis = 0; axis < from.size(); axis++) {
            if ((axis_mask >> axis & 1) != 0)
                transformed[rank++] = {lengths[axis], from_strides[axis], to_strides[axis]};
            else
                loops[loop_count++] = {from[axis], from_strides[axis], to_strides[axis]};
        }
    }

    int rank = 0;
    int loop_count = 0;
    fftwl_iodim64 transformed[BFFT_MAX_DIMS] = {};
    fftwl_iodim64 loops[BFFT_MAX_DIMS] = {};
};

unsigned dft_axes(const Problem &problem)
{
    unsigned mask = 0;
    for (int axis = 0; axis < problem.ndim(); axis++)
        mask |= problem.axes[axis] == BFFT_AXIS_DFT ? 1U << axis : 0;
    return mask;
}

void transform_complex(std::vector<Exact> &values, const Shape &extents, unsigned axes, int sign)
{
    const Dimensions d(extents, extents, extents, axes);
    if (d.rank > 0)
        run_once(fftwl_plan_guru64_dft(d.rank, d.transformed, d.loop_count, d.loops,
                                       for_fftw(values), for_fftw(values), sign, FFTW_ESTIMATE));
}

// Real and imaginary parts are transformed alike.
void transform_trig(std::vector<Exact> &values, const Shape &extents,
                    const std::vector<bfft_axis> &axes)
{
    static const fftwl_r2r_kind kinds[] = {FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                                           FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
    auto *reals = reinterpret_cast<long double *>(values.data());
    Shape parts = extents;
    parts.push_back(2);
    for (size_t axis = 0; axis < axes.size(); axis++) {
        if (axes[axis] < BFFT_AXIS_DCT1 || axes[axis] > BFFT_AXIS_DST4)
            continue;
        const Dimensions d(parts, parts, parts, 1U << axis);
        run_once(fftwl_plan_guru64_r2r(1, d.transformed, d.loop_count, d.loops, reals, reals,
                                       &kinds[axes[axis] - BFFT_AXIS_DCT1], FFTW_ESTIMATE));
    }
}

std::vector<Exact> real_to_complex(const Problem &problem, const std::vector<Exact> &input)
{
    std::vector<long double> reals(input.size());
    std::transform(input.begin(), input.end(), reals.begin(), [](Exact x) { return x.real(); });
    const Shape extents = problem.whole_extents(BFFT_MULTIPLIER);
    const unsigned halved = 1U << problem.halved_axis();
    std::vector<Exact> output(product(extents));
    const Dimensions d(problem.lengths, problem.lengths, extents, halved);
    run_once(fftwl_plan_guru64_dft_r2c(d.rank, d.transformed, d.loop_count, d.loops, reals.data(),
                                       for_fftw(output), FFTW_ESTIMATE));
    transform_complex(output, extents, dft_axes(problem) & ~halved, FFTW_FORWARD);
    return output;
}

// In two steps, which define the result for input that is not Hermitian.
std::vector<Exact> complex_to_real(const Problem &problem, std::vector<Exact> &input)
{
    const Shape extents = problem.whole_extents(BFFT_MULTIPLIER);
    const int halved = problem.halved_axis();
    transform_complex(input, extents, dft_axes(problem) & ~(1U << halved), FFTW_BACKWARD);
    const int64_t stride = dense_strides(extents)[halved];
    for (int64_t position = 0; position < product(extents); position++)
        if (2 * (position / stride % extents[halved]) % problem.lengths[halved] == 0)
            input[position].imag(0);
    std::vector<long double> reals(product(problem.lengths));
    const Dimensions d(problem.lengths, extents, problem.lengths, 1U << halved);
    run_once(fftwl_plan_guru64_dft_c2r(d.rank, d.transformed, d.loop_count, d.loops,
                                       for_fftw(input), reals.data(), FFTW_ESTIMATE));
    return {reals.begin(), reals.end()};
}

long double energy_of(const std::vector<Exact> &values)
{
    long double energy = 0;
    for (const Exact &x : values)
        energy += x.real() * x.real() + x.imag() * x.imag();
    return energy;
}

// Between whole extents.
void transform(const Problem &problem, std::vector<Exact> &values)
{
    transform_trig(values, problem.whole_extents(BFFT_INPUT), problem.axes);
    if (problem.kind == BFFT_R2C)
        values = real_to_complex(problem, values);
    else if (problem.kind == BFFT_C2R)
        values = complex_to_real(problem, values);
    else
        transform_complex(values, problem.lengths, dft_axes(problem),
                          problem.kind == BFFT_C2C_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD);
}

// Where an element of a side lies among all that the side could have.
int64_t whole_position(const Problem &problem, bfft_side side, const Shape &kept,
                       const Shape &whole, int64_t position)
{
    if (kept == whole)
        return position;
    int64_t result = 0;
    int64_t weight = 1;
    for (int axis = problem.ndim() - 1; axis >= 0;
         weight *= whole[axis], position /= kept[axis--]) {
        const int64_t index = position % kept[axis];
        const bool negative = problem.is_spectrum(side) && problem.axes[axis] == BFFT_AXIS_DFT &&
                              axis != problem.halved_axis() && 2 * index >= kept[axis];
        result += weight * (negative ? whole[axis] - (kept[axis] - index) : index);
    }
    return result;
}

// All that a side's lists hold.
template <class Visit>
void for_each_listed(const Problem &problem, bfft_side side, const Visit &visit)
{
    const auto width = static_cast<int64_t>(problem.transformed_axes().size());
    for (const Shape &list : problem.listing(side)->lists)
        for_each_held(problem, side,
                      problem.list_box(side, static_cast<int64_t>(list.size()) / width), &list,
                      visit);
}

void add_lone_conjugates(const Problem &problem, std::vector<Exact> &values)
{
    const Shape kept = problem.extents(BFFT_INPUT);
    const Shape whole = problem.whole_extents(BFFT_INPUT);
    std::vector<bool> is_listed(values.size());
    for_each_listed(problem, BFFT_INPUT, [&](const Element &mode) {
        is_listed[whole_position(problem, BFFT_INPUT, kept, whole, mode.position)] = true;
    });
    for (int64_t position = 0; position < static_cast<int64_t>(values.size()); position++) {
        const std::optional<int64_t> conjugate =
            is_listed[position] ? conjugate_of(problem, whole, position) : std::nullopt;
        if (conjugate && !is_listed[*conjugate])
            values[*conjugate] = std::conj(values[position]);
    }
}

// Adds up all that the buffers hold, and the energy of those terms.
std::vector<Exact> padded_input(const Problem &problem, const Tiling &ghosted, long double &energy)
{
    const Shape kept = problem.extents(BFFT_INPUT);
    const Shape whole = problem.whole_extents(BFFT_INPUT);
    const bfft_format format = problem.sides[BFFT_INPUT].format;
    const bool real = problem.is_real(BFFT_INPUT);
    std::vector<Exact> values(product(whole));
    const auto add = [&](const HeldElement &element) {
        const Exact term(input_value(element.key, 0, format),
                         real ? 0 : input_value(element.key, 1, format));
        values[whole_position(problem, BFFT_INPUT, kept, whole, element.position)] += term;
        energy += term.real() * term.real() + term.imag() * term.imag();
    };
    if (problem.listing(BFFT_INPUT) != nullptr) {
        for_each_listed(problem, BFFT_INPUT, add);
        add_lone_conjugates(problem, values);
    } else if (problem.has_ghosts(BFFT_INPUT)) {
        for (const Part &part : ghosted)
            for_each_held(problem, BFFT_INPUT, part.brick, nullptr, add);
    } else {
        for_each_held(problem, BFFT_INPUT, box({}, kept), nullptr, add);
    }
    return values;
}

// What probe_body.inc does to each line along a coupled axis.
void mix(const Problem &problem, std::vector<Exact> &values)
{
    const int axis = problem.coupled_axis();
    const int64_t length = problem.lengths[axis], given = problem.extents(BFFT_INPUT)[axis];
    const int64_t stride = dense_strides(problem.whole_extents(BFFT_MULTIPLIER))[axis];
    const auto entry = [&](int64_t position) { return position / stride % length; };
    const auto count = static_cast<int64_t>(values.size());
    for (int64_t i = 0; i < count; i++)
        if (entry(i) >= given)
            values[i] = -values[i - given * stride];
    for (int64_t i = count - 1; i >= 0; i--)
        if (entry(i) < length - 1)
            values[i] += values[i + stride] / 4.0L;
}

void multiply(const Problem &problem, std::vector<Exact> &values)
{
    const Shape extents = problem.whole_extents(BFFT_MULTIPLIER);
    const Shape strides = dense_strides(extents);
    const unsigned shared = problem.shared_mask();
    for (int64_t i = 0; i < static_cast<int64_t>(values.size()); i++) {
        int64_t at = i;
        for (int axis = 0; shared >> axis != 0; axis++)
            at -= (shared >> axis & 1) * (i / strides[axis] % extents[axis]) * strides[axis];
        values[i] *= Exact(multiplier_value(at, 0, problem.multiplier),
                           multiplier_value(at, 1, problem.multiplier));
    }
}

Reference compute(const Problem &problem, const Tiling &ghosted)
{
    long double least = 0;
    std::vector<Exact> values = padded_input(problem, ghosted, least);
    least *= problem.logical_size() / 2.0L;
    Problem half = problem;
    half.multiplier = BFFT_MULTIPLIER_NONE;
    transform(half, values);
    if (problem.is_round_trip()) {
        if (problem.coupled_axis() >= 0)
            mix(problem, values);
        multiply(problem, values);
        transform(half.inverse(), values);
        least *= problem.logical_size() / 3.0L;
    }
    const Shape kept = problem.extents(BFFT_OUTPUT);
    const Shape whole = problem.whole_extents(BFFT_OUTPUT);
    least = std::max(least, energy_of(values)) / product(whole);
    int64_t count = product(kept);
    for (int64_t position = 0; position < count; position++)
        values[position] = values[whole_position(problem, BFFT_OUTPUT, kept, whole, position)];
    values.resize(count);
    if (problem.listing(BFFT_OUTPUT) != nullptr) {
        std::vector<Exact> listed(values.size());
        count = 0;
        for_each_listed(problem, BFFT_OUTPUT, [&](const Element &mode) {
            listed[mode.position] = values[mode.position];
            count++;
        });
        values = std::move(listed);
    }
    const long double energy = std::max(energy_of(values), least * count);
    return {std::move(values), energy, count};
}

auto key_of(const Problem &problem, const Tiling &ghosted)
{
    std::array<std::vector<Shape>, 2> lists;
    for (const bfft_side side : both_sides)
        if (const Side *source = problem.listing(side))
            lists[side] = source->lists;
    std::string boxes;
    for (const Part &part : ghosted)
        boxes += to_string(part.brick, problem.ndim());
    return std::make_tuple(problem.kind, problem.lengths, problem.axes, problem.halved_axis(),
                           problem.extents(BFFT_INPUT), problem.extents(BFFT_OUTPUT),
                           problem.sides[BFFT_INPUT].format, problem.multiplier,
                           problem.shared_axes, problem.sides[BFFT_INPUT].ghosts, boxes, lists);
}

} // namespace

std::shared_ptr<const Reference> reference_for(const Problem &problem, const Tiling &inputs)
{
    static std::mutex mutex; // also for FFTW's planner
    static decltype(key_of(problem, inputs)) latest_key;
    static std::shared_ptr<const Reference> latest;

    Tiling ghosted;
    if (problem.has_ghosts(BFFT_INPUT))
        ghosted = inputs.empty() ? problem.sides[BFFT_INPUT].added : inputs;
    if (problem.has_ghosts(BFFT_INPUT) && ghosted.empty())
        throw std::logic_error("the reference needs the bricks of an input with ghosts");
    const std::lock_guard<std::mutex> lock(mutex);
    const auto key = key_of(problem, ghosted);
    if (!latest || key != latest_key) {
        latest.reset();
        latest = std::make_shared<const Reference>(compute(problem, ghosted));
        latest_key = key;
    }
    return latest;
}
