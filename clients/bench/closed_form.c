#include "closed_form.h"

#include "coupling.h"
#include "sphere.h"

#include <string.h>

static phasor root(int64_t turns, int64_t length)
{
    const long double angle = 2 * acosl(-1) * (long double)turns / (long double)length;
    return (phasor){cosl(angle), sinl(angle)};
}

static phasor scaled(phasor z, long double factor)
{
    return (phasor){factor * z.re, factor * z.im};
}

static phasor plus(phasor a, phasor b)
{
    return (phasor){a.re + b.re, a.im + b.im};
}

/* Of the mode, or with `sign` -1 of its mirror image. With 0 it depends only on the batch entry. */
static phasor random_at(const problem *p, const int64_t *mode, int sign)
{
    uint64_t key = 0;
    for (int axis = 0; axis < p->ndim; axis++)
        key = random_bits(key + (uint64_t)(mode[axis] * (problem_transforms(p, axis) ? sign : 1)));
    return (phasor){random_real(key), random_real(key + 1)};
}

static phasor input_mode(const problem *p, const int64_t *mode)
{
    if (!sphere_holds(p, mode))
        return (phasor){0, 0};
    const phasor own = random_at(p, mode, 1);
    if (p->kind != BFFT_C2R)
        return own;
    const phasor image = random_at(p, mode, -1);
    return (phasor){own.re + image.re, own.im - image.im};
}

static phasor first_term(const problem *p, const int64_t *index)
{
    const phasor term = random_at(p, index, 0);
    return (phasor){term.re, p->kind == BFFT_R2C ? 0 : term.im};
}

static long double ratio(const problem *p, int axis)
{
    return 1 - (long double)(axis + 4) / (long double)(p->lengths[axis] + 16);
}

phasor closed_form_input(const problem *p, const bfft_list *list, const int64_t *index)
{
    if (p->solver.convolve) {
        int64_t mode[BFFT_MAX_DIMS];
        sphere_mode(mode, p, list, index);
        return input_mode(p, mode);
    }
    phasor term = first_term(p, index);
    for (int axis = 0; axis < p->ndim; axis++)
        if (problem_transforms(p, axis))
            term = scaled(term, powl(ratio(p, axis), (long double)index[axis]));
    return term;
}

static phasor sum_of_series(const problem *p, const int64_t *mode)
{
    phasor sum = first_term(p, mode);
    for (int axis = 0; axis < p->ndim; axis++) {
        if (!problem_transforms(p, axis))
            continue;
        const long double r = ratio(p, axis);
        const phasor w = root(mode[axis], p->lengths[axis]), below = {1 - r * w.re, -r * w.im};
        sum = phasor_times(sum, scaled(below, (1 - powl(r, (long double)p->lengths[axis])) /
                                                  (below.re * below.re + below.im * below.im)));
    }
    return sum;
}

/* The multiplier's modes -1, 0 and 1 along an axis. They are Hermitian if it is real. */
static phasor multiplier_mode(const problem *p, int axis, int mode)
{
    if (mode == 0)
        return (phasor){0.5L, p->solver.convolve == BFFT_MULTIPLIER_COMPLEX ? 0.25L : 0};
    return (phasor){0.25L, (long double)(mode * (axis + 1)) / 16};
}

phasor closed_form_factor(const problem *p, int axis, int64_t index)
{
    phasor sum = {0, 0};
    for (int mode = -1; mode <= 1; mode++)
        sum = plus(sum, phasor_times(multiplier_mode(p, axis, mode),
                                     root(mode * index, p->lengths[axis])));
    return sum;
}

/* The sum over the inputs that reach a mode along the axes from `axis` on. */
/* NOLINTNEXTLINE(misc-no-recursion): it is as deep as there are axes */
static phasor convolve(const problem *p, int64_t *mode, int axis)
{
    if (axis == p->ndim)
        return input_mode(p, mode);
    if (problem_axis(p, axis) == BFFT_AXIS_BATCH)
        return convolve(p, mode, axis + 1);
    const int64_t own = mode[axis], n = p->lengths[axis];
    phasor sum = {0, 0};
    if (problem_axis(p, axis) == BFFT_AXIS_COUPLED) {
        for (mode[axis] = 0; mode[axis] < problem_extent(p, BFFT_INPUT, axis); mode[axis]++)
            sum =
                plus(sum, scaled(convolve(p, mode, axis + 1), coupling_weight(p, own, mode[axis])));
    } else {
        for (int shift = -1; shift <= 1; shift++) {
            mode[axis] = bfft_wavenumber((own - shift + n) % n, n);
            sum = plus(sum,
                       phasor_times(multiplier_mode(p, axis, shift), convolve(p, mode, axis + 1)));
        }
        sum = scaled(sum, problem_normalizes(p) ? 1 : (long double)n);
    }
    mode[axis] = own;
    return sum;
}

void closed_form_compare(long double sums[2], const problem *p, const array *a,
                         const bfft_list *list, const void *data)
{
    int64_t index[BFFT_MAX_DIMS], mode[BFFT_MAX_DIMS];
    memcpy(index, a->brick.lower, sizeof index);
    for (bool more = a->bytes > 0; more; more = brick_next(&a->brick, p->ndim, index)) {
        sphere_mode(mode, p, list, index);
        const phasor exact = p->solver.convolve ? convolve(p, mode, 0) : sum_of_series(p, mode);
        const int64_t offset = brick_offset(&a->brick, p->ndim, index);
        for (int part = 0; part < 2; part++) {
            const long double wanted = part ? exact.im : exact.re;
            const long double error =
                get_stored(data, problem_real_bytes(p, BFFT_OUTPUT), problem_format(p, BFFT_OUTPUT),
                           array_place(a, p, BFFT_OUTPUT, offset, part)) -
                wanted;
            sums[0] += error * error;
            sums[1] += wanted * wanted;
        }
    }
}
