#include "projection.h"

#include "axis_weights.h"
#include "sphere.h"
#include "support/failure.h"
#include "support/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rows are cut into pieces. That bounds the table of weights, and the rounding in long sums. */
enum { PIECE = 1024 };

typedef struct projector {
    const problem *problem;
    bfft_side side;
    const bfft_brick *brick;
    const bfft_list *list; /* NULL unless the side lists its modes */
    const void *data;
    bool real;
    int64_t real_bytes, element_step, part_step;
    chirp chirps[BFFT_MAX_DIMS];
    phasor *weights[PROBES][BFFT_MAX_DIMS]; /* if set, in place of those */
} projector;

/* One term of the sums: a probe, applied to the elements or to their Hermitian mirror images. */
typedef struct term {
    int probe;
    bool mirrored;
} term;

static phasor weight(const projector *pr, term t, int axis, int64_t index)
{
    const problem *p = pr->problem;
    if (pr->weights[t.probe][axis]) {
        /* Ghosts and negative modes wrap round. */
        const int64_t extent = problem_extent(p, pr->side, axis);
        return pr->weights[t.probe][axis][(index + extent) % extent];
    }
    const chirp *c = &pr->chirps[axis];
    const uint64_t bits = random_bits((uint64_t)t.probe * BFFT_MAX_DIMS + (uint64_t)axis);
    const int64_t shift = (int64_t)(bits % (uint64_t)p->lengths[axis]);
    if (axis < p->first)
        return chirp_probe(c, shift, index);
    /* The images of the planes at 0 and n/2 are in the half spectrum already. */
    if (t.mirrored && axis == p->ndim - 1 && (index == 0 || 2 * index == c->length))
        return (phasor){0, 0};
    const int64_t k = t.mirrored ? -index : index;
    const int sign = p->kind == BFFT_C2C_FORWARD || p->kind == BFFT_R2C ? -1 : 1;
    return pr->side == BFFT_OUTPUT ? chirp_probe(c, shift, k)
                                   : chirp_probe_transformed(c, shift, sign, k);
}

static double part_of(const projector *pr, int64_t offset, int part)
{
    const int64_t at = offset * pr->element_step + part * pr->part_step;
    return get_stored(pr->data, pr->real_bytes, problem_format(pr->problem, pr->side), at);
}

static phasor element(const projector *pr, int64_t offset)
{
    return (phasor){part_of(pr, offset, 0), pr->real ? 0 : part_of(pr, offset, 1)};
}

/* The term's sum over the piece that starts at `begin`, in all rows. */
static phasor project_piece(const projector *pr, term t, int64_t begin, long double *energy)
{
    const int last = pr->problem->ndim - 1;
    const bfft_brick *brick = pr->brick;
    const int64_t count = brick->upper[last] - begin < PIECE ? brick->upper[last] - begin : PIECE;
    phasor weights[PIECE];
    for (int64_t i = 0; i < count; i++)
        weights[i] = weight(pr, t, last, begin + i);

    phasor total = {0, 0};
    int64_t index[BFFT_MAX_DIMS];
    memcpy(index, brick->lower, sizeof index);
    index[last] = begin;
    do {
        const int64_t offset = brick_offset(brick, last + 1, index);
        phasor sum = {0, 0};
        for (int64_t i = 0; i < count; i++) {
            phasor value = element(pr, offset + i * brick->stride[last]);
            value.im = t.mirrored ? -value.im : value.im;
            const phasor product = phasor_times(value, weights[i]);
            sum = (phasor){sum.re + product.re, sum.im + product.im};
            if (energy)
                *energy += product.re * product.re + product.im * product.im;
        }
        for (int axis = 0; axis < last; axis++)
            sum = phasor_times(sum, weight(pr, t, axis, index[axis]));
        total = (phasor){total.re + sum.re, total.im + sum.im};
    } while (brick_next(brick, last, index));
    return total;
}

/* The weight of the element at `index` of a list's brick. In the input of C2R, a mode with the
 * halved index 0 also stands for its conjugate, which the sphere leaves out. */
static phasor listed_weight(const projector *pr, term t, const int64_t *index)
{
    const problem *p = pr->problem;
    int64_t mode[BFFT_MAX_DIMS];
    sphere_mode(mode, p, pr->list, index);
    bool is_zero = true, in_plane = false;
    phasor product = {1, 0};
    for (int axis = 0; axis < p->ndim; axis++) {
        const int64_t k = mode[axis];
        is_zero &= k == 0 || !problem_transforms(p, axis);
        in_plane |= k == 0 && axis == problem_halved_axis(p);
        product = phasor_times(product, weight(pr, t, axis, k));
    }
    const int copies = in_plane && !is_zero ? 2 : 1;
    return (phasor){copies * product.re, copies * product.im};
}

/* Only an input's list comes here, and only an output's energy counts. */
static phasor project_list(const projector *pr, term t)
{
    const int ndim = pr->problem->ndim;
    phasor total = {0, 0};
    int64_t index[BFFT_MAX_DIMS];
    memcpy(index, pr->brick->lower, sizeof index);
    do {
        phasor value = element(pr, brick_offset(pr->brick, ndim, index));
        value.im = t.mirrored ? -value.im : value.im;
        const phasor product = phasor_times(value, listed_weight(pr, t, index));
        total = (phasor){total.re + product.re, total.im + product.im};
    } while (brick_next(pr->brick, ndim, index));
    return total;
}

static phasor project_box(const projector *pr, term t, long double *energy)
{
    const int last = pr->problem->ndim - 1;
    phasor total = {0, 0};
    for (int64_t begin = pr->brick->lower[last]; begin < pr->brick->upper[last]; begin += PIECE) {
        const phasor part = project_piece(pr, t, begin, energy);
        total = (phasor){total.re + part.re, total.im + part.im};
    }
    return total;
}

static void project(projection *total, projector *pr, int probe)
{
    const problem *p = pr->problem;
    const bool by_chirps = !needs_axis_weights(p);
    const bool has_images =
        by_chirps ? is_half_spectrum(p->kind, pr->side) : has_conjugate_weights(p, pr->side);
    long double *energy = probe == 0 && pr->side == BFFT_OUTPUT ? &total->output_energy : NULL;
    phasor *sum = &total->sums[pr->side][probe];
    for (int mirrored = 0; mirrored <= has_images; mirrored++) {
        for (int axis = 0; axis < p->ndim && !by_chirps; axis++)
            pr->weights[probe][axis] = axis_weights(p, pr->side, axis, probe, mirrored);
        const term t = {probe, mirrored};
        const phasor part = pr->list ? project_list(pr, t) : project_box(pr, t, energy);
        *sum = (phasor){sum->re + part.re, sum->im + part.im};
        for (int axis = 0; axis < p->ndim && !by_chirps; axis++)
            free(pr->weights[probe][axis]);
    }
    if (!by_chirps && problem_parts(p, BFFT_OUTPUT) == 1)
        sum->im = 0;
}

void projection_add(projection *total, const problem *p, bfft_side side, const array *a,
                    const bfft_list *list, const void *data)
{
    if (brick_span(&a->brick, p->ndim) == 0)
        return;
    projector pr = {.problem = p,
                    .side = side,
                    .brick = &a->brick,
                    .list = problem_is_listed(p, side) ? list : NULL,
                    .data = data,
                    .real = problem_parts(p, side) == 1,
                    .real_bytes = problem_real_bytes(p, side),
                    .element_step = array_place(a, p, side, 1, 0),
                    .part_step = array_place(a, p, side, 0, 1)};
    for (int axis = 0; axis < p->ndim; axis++)
        chirp_create(&pr.chirps[axis], p->lengths[axis]);
#pragma omp parallel for if (brick_span(&a->brick, p->ndim) > 1 << 18)
    for (int probe = 0; probe < PROBES; probe++)
        project(total, &pr, probe);
    for (int axis = 0; axis < p->ndim; axis++)
        chirp_destroy(&pr.chirps[axis]);
}

double projection_error(const projection *total)
{
    long double squares = 0;
    for (int probe = 0; probe < PROBES; probe++) {
        const phasor in = total->sums[BFFT_INPUT][probe], out = total->sums[BFFT_OUTPUT][probe];
        squares += (in.re - out.re) * (in.re - out.re) + (in.im - out.im) * (in.im - out.im);
    }
    return (double)sqrtl(squares / PROBES / total->output_energy);
}
