#include "harness/reference.h"

#include <fftw3.h>

#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <tuple>

namespace
{

Shape dense_strides(const Shape &extents)
{
    bfft_brick whole = box({}, extents);
    set_dense_strides(whole, static_cast<int>(extents.size()));
    return {whole.stride, whole.stride + extents.size()};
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

std::vector<Exact> real_to_complex(const Problem &problem, const std::vector<Exact> &input)
{
    std::vector<long double> reals(input.size());
    std::transform(input.begin(), input.end(), reals.begin(), [](Exact x) { return x.real(); });
    const Shape extents = problem.extents(BFFT_OUTPUT);
    std::vector<Exact> output(product(extents));
    const Dimensions d(problem.lengths, problem.lengths, extents, dft_axes(problem));
    run_once(fftwl_plan_guru64_dft_r2c(d.rank, d.transformed, d.loop_count, d.loops, reals.data(),
                                       for_fftw(output), FFTW_ESTIMATE));
    return output;
}

// In two steps, which define the result for input that is not Hermitian.
std::vector<Exact> complex_to_real(const Problem &problem, std::vector<Exact> &input)
{
    const Shape extents = problem.extents(BFFT_INPUT);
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

Reference compute(const Problem &problem)
{
    const bool real = problem.is_real(BFFT_INPUT);
    std::vector<Exact> values(product(problem.extents(BFFT_INPUT)));
    int64_t position = 0;
    for (Exact &value : values) {
        value = {input_value(position, 0), real ? 0 : input_value(position, 1)};
        position++;
    }
    const long double least = energy_of(values) * problem.logical_size() / 2;
    if (problem.kind == BFFT_R2C)
        values = real_to_complex(problem, values);
    else if (problem.kind == BFFT_C2R)
        values = complex_to_real(problem, values);
    else
        transform_complex(values, problem.lengths, dft_axes(problem),
                          problem.kind == BFFT_C2C_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD);
    const long double energy = std::max(energy_of(values), least);
    return {std::move(values), energy};
}

} // namespace

std::shared_ptr<const Reference> reference_for(const Problem &problem)
{
    static std::mutex mutex; // also for FFTW's planner
    static std::tuple<bfft_kind, Shape, std::vector<bfft_axis>> latest_key;
    static std::shared_ptr<const Reference> latest;

    const std::lock_guard<std::mutex> lock(mutex);
    const auto key = std::make_tuple(problem.kind, problem.lengths, problem.axes);
    if (!latest || key != latest_key) {
        latest.reset();
        latest = std::make_shared<const Reference>(compute(problem));
        latest_key = key;
    }
    return latest;
}
