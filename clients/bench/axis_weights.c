#include "axis_weights.h"

#include "coupling.h"
#include "support/failure.h"
#include "support/numbers.h"

#include <math.h>
#include <stdlib.h>

typedef struct line {
    bfft_axis kind;
    int64_t length, logical;
    bool halved;
    phasor *roots; /* of order 4 * logical */
} line;

bool needs_axis_weights(const problem *p)
{
    const solver *s = &p->solver;
    return p->kind == BFFT_R2R || s->axes[0] || s->halved || s->convolve || s->extents[0][0] ||
           s->extents[1][0] || s->sphere || problem_has_ghosts(p);
}

bool has_conjugate_weights(const problem *p, bfft_side side)
{
    return side == BFFT_INPUT && p->kind == BFFT_C2R && p->solver.convolve;
}

static long double random_sign(int stream, int axis, int64_t index)
{
    return random_bits((uint64_t)((index * BFFT_MAX_DIMS + axis) * 64 + stream)) & 1 ? -1 : 1;
}

/* It is even, so that a real field stays real with any library. */
phasor multiplier_factor(bfft_multiplier kind, int axis, int64_t index, int64_t length)
{
    const int64_t mode = 2 * index > length ? length - index : index;
    const long double sign = random_sign(62, axis, mode);
    return kind == BFFT_MULTIPLIER_COMPLEX && random_sign(63, axis, index) < 0 ? (phasor){0, sign}
                                                                               : (phasor){sign, 0};
}

/* What input j adds to result k. The way back is the transpose, but for the ends' weights. */
static phasor entry(const line *l, bool backward, int64_t k, int64_t j)
{
    /* Twice the shift of the positions and of the modes, from DCT-I on. */
    static const int shifts[][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {2, 2}, {1, 2}, {2, 1}, {1, 1}};
    if (l->kind == BFFT_AXIS_DFT) {
        const phasor root = l->roots[4 * (j * k % l->length)];
        const int weight = backward && l->halved && 2 * j % l->length != 0 ? 2 : 1;
        return (phasor){weight * root.re, weight * (backward ? root.im : -root.im)};
    }
    const int *shift = shifts[l->kind - BFFT_AXIS_DCT1];
    const int64_t from = 2 * j + shift[backward], to = 2 * k + shift[!backward];
    const phasor root = l->roots[from * to % (4 * l->logical)];
    return (phasor){(from % l->logical ? 2 : 1) * (l->kind >= BFFT_AXIS_DST1 ? root.im : root.re),
                    0};
}

static int64_t position_of(const problem *p, const line *l, bfft_side side, int axis, int64_t index)
{
    const bool wraps = l->kind == BFFT_AXIS_DFT && !l->halved && problem_is_spectrum(p, side);
    const int64_t extent = problem_extent(p, side, axis);
    return wraps && 2 * index >= extent ? index - extent + l->length : index;
}

/* Takes weights of side `to`, frees them, and gives those of side `from`. */
static phasor *pull_back(const problem *p, const line *l, int axis, bfft_side from, bfft_side to,
                         phasor *weights)
{
    const bool backward =
        l->kind == BFFT_AXIS_DFT ? problem_is_spectrum(p, from) : from == BFFT_MULTIPLIER;
    const int64_t inputs = problem_extent(p, from, axis), results = problem_extent(p, to, axis);
    phasor *sums = allocate((size_t)inputs, sizeof *sums);
    for (int64_t k = 0; k < results; k++) {
        const int64_t result = position_of(p, l, to, axis, k);
        for (int64_t j = 0; j < inputs; j++) {
            const phasor term = phasor_times(
                weights[k], entry(l, backward, result, position_of(p, l, from, axis, j)));
            sums[j] = (phasor){sums[j].re + term.re, sums[j].im + term.im};
        }
    }
    free(weights);
    return sums;
}

static line make_line(const problem *p, int axis)
{
    line l = {problem_axis(p, axis), p->lengths[axis], p->lengths[axis],
              axis == problem_halved_axis(p), NULL};
    if (l.kind != BFFT_AXIS_DFT)
        l.logical = 2 * (l.length - (l.kind == BFFT_AXIS_DCT1) + (l.kind == BFFT_AXIS_DST1));
    l.roots = allocate((size_t)(4 * l.logical), sizeof *l.roots);
    for (int64_t i = 0; i < 4 * l.logical; i++) {
        const long double angle = acosl(-1) * (long double)i / (long double)(2 * l.logical);
        l.roots[i] = (phasor){cosl(angle), sinl(angle)};
    }
    return l;
}

static phasor *pull_back_coupling(const problem *p, int axis, phasor *weights)
{
    const int64_t inputs = problem_extent(p, BFFT_INPUT, axis);
    phasor *sums = allocate((size_t)inputs, sizeof *sums);
    for (int64_t k = 0; k < problem_extent(p, BFFT_OUTPUT, axis); k++)
        for (int64_t j = 0; j < inputs; j++)
            sums[j].re += weights[k].re * coupling_weight(p, k, j);
    free(weights);
    return sums;
}

static void conjugate(phasor *weights, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        weights[k].im = -weights[k].im;
}

phasor *axis_weights(const problem *p, bfft_side side, int axis, int probe, bool conjugates)
{
    const int64_t count = problem_extent(p, BFFT_OUTPUT, axis);
    phasor *weights = allocate((size_t)count, sizeof *weights);
    for (int64_t k = 0; k < count; k++)
        weights[k].re = random_sign(probe, axis, k);
    if (side == BFFT_OUTPUT || problem_axis(p, axis) == BFFT_AXIS_BATCH)
        return weights;
    if (problem_axis(p, axis) == BFFT_AXIS_COUPLED)
        return pull_back_coupling(p, axis, weights);
    const line l = make_line(p, axis);
    if (p->solver.convolve) {
        weights = pull_back(p, &l, axis, BFFT_MULTIPLIER, BFFT_OUTPUT, weights);
        phasor scale = {problem_normalizes(p) ? 1.0L / (long double)l.logical : 1, 0};
        if (l.halved && has_conjugate_weights(p, side))
            scale.re /= 2;
        for (int64_t k = 0; k < problem_extent(p, BFFT_MULTIPLIER, axis); k++)
            weights[k] = phasor_times(phasor_times(weights[k], scale),
                                      multiplier_factor(p->solver.convolve, axis, k, l.length));
    }
    if (conjugates)
        conjugate(weights, l.length);
    weights = pull_back(p, &l, axis, BFFT_INPUT, p->solver.convolve ? BFFT_MULTIPLIER : BFFT_OUTPUT,
                        weights);
    if (conjugates)
        conjugate(weights, problem_extent(p, BFFT_INPUT, axis));
    free(l.roots);
    return weights;
}
