#include "verify.h"

#include "axis_weights.h"
#include "closed_form.h"
#include "pool.h"
#include "projection.h"
#include "sphere.h"
#include "support/failure.h"
#include "support/numbers.h"
#include "team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAN_BYTE = 0xff, CHUNK = 1 << 16, SCRATCH = MAX_DEVICES };

double verify_tolerance(const problem *p)
{
    static const double roundoffs[] = {0, 0x1p-24, 0x1p-11, 0x1p-8};
    const double each =
        (p->precision == BFFT_F32 ? 1e-6 : 2e-15) + 3 * roundoffs[p->solver.exchange_format];
    return each * (p->solver.convolve ? 2 : 1) + 2 * roundoffs[p->solver.formats[BFFT_OUTPUT]];
}

static bool has_closed_form(const problem *p)
{
    return problem_is_listed(p, BFFT_OUTPUT);
}

bool verify_can_check(const problem *p)
{
    if (has_closed_form(p))
        return (!p->solver.formats[BFFT_INPUT] && !problem_has_ghosts(p)) ||
               FAIL("--verify checks an output with --sphere only without --ghosts or a narrow "
                    "input");
    for (int axis = 0; axis < p->ndim && needs_axis_weights(p); axis++)
        if (problem_axis(p, axis) != BFFT_AXIS_BATCH && p->lengths[axis] > LONGEST_WEIGHED_AXIS)
            return FAIL("with these flags, --verify takes lengths up to %d", LONGEST_WEIGHED_AXIS);
    return true;
}

/* A part of the input at `index`. A half spectrum is Hermitian, since peers differ otherwise. */
static double input_value(const problem *p, const bfft_list *list, const int64_t *index, int part)
{
    if (has_closed_form(p)) {
        const phasor value = closed_form_input(p, list, index);
        return (double)(part ? value.im : value.re);
    }
    uint64_t key = 0, mirror = 0;
    for (int axis = 0; axis < p->ndim; axis++) {
        const uint64_t n = (uint64_t)p->lengths[axis], k = (uint64_t)index[axis];
        key = key * n + k;
        mirror = mirror * n + (problem_axis(p, axis) != BFFT_AXIS_DFT || k == 0 ? k : n - k);
    }
    const double value = random_real(2 * key + (uint64_t)part);
    if (p->kind != BFFT_C2R)
        return value;
    return value + (part ? -1 : 1) * random_real(2 * mirror + (uint64_t)part);
}

static void write_elements(void *host, const problem *p, const array *a, const bfft_list *list,
                           int64_t first, bool signs)
{
    const bfft_brick *brick = &a->brick;
    const int64_t size = problem_real_bytes(p, BFFT_INPUT);
    int64_t index[BFFT_MAX_DIMS];
    for (int axis = p->ndim - 1; axis >= 0; axis--) {
        const int64_t extent = brick->upper[axis] - brick->lower[axis];
        index[axis] = brick->lower[axis] + first % extent;
        first /= extent;
    }
    const int parts = problem_parts(p, BFFT_INPUT);
    int64_t done = 0;
    do {
        const int64_t offset = brick_offset(brick, p->ndim, index);
        const double sign = signs ? table_entry(offset) : 1;
        for (int part = 0; part < parts; part++) {
            const int64_t at = array_place(a, p, BFFT_INPUT, offset, part);
            const double value = sign * input_value(p, list, index, part);
            if (size == 2)
                ((uint16_t *)host)[at] = random_short((uint64_t)(fabs(value) * 0x1p32));
            else
                set_real(host, size == 8 ? BFFT_F64 : BFFT_F32, at, value);
        }
    } while (++done < CHUNK && brick_next(brick, p->ndim, index));
}

/* With `signs`, the callback's table is multiplied in, so that the callback takes it out again. */
static void write_input(void *host, const problem *p, const array *a, const bfft_list *list,
                        bool signs)
{
    const bfft_brick *brick = &a->brick;
    int64_t count = 1;
    for (int axis = 0; axis < p->ndim; axis++)
        count *= brick->upper[axis] - brick->lower[axis];
#pragma omp parallel for if (count > CHUNK)
    for (int64_t first = 0; first < count; first += CHUNK)
        write_elements(host, p, a, list, first, signs);
}

/* Host memory for the array's contents. */
static bool get_host(void **host, const array *a, int slot)
{
    const device *cpu;
    return pool_device(&cpu, (bfft_device){BFFT_CPU, 0}) &&
           pool_get(host, cpu, POOL_SLOT_HOST + slot, a->bytes, POOL_ANYTHING, BFFT_F64);
}

static bool prepare_output(const array *a)
{
    void *host;
    return get_host(&host, a, SCRATCH) &&
           device_upload(a->device, a->data, memset(host, NAN_BYTE, (size_t)a->bytes), a->bytes);
}

/* It is empty on a side that has no lists. */
static bfft_list list_of(const contender *c, bfft_side side, int brick)
{
    return problem_is_listed(c->problem, side) ? sphere_list(c->problem, brick, c->count[side])
                                               : (bfft_list){0};
}

static bool prepare_input(projection *total, const contender *c, int brick)
{
    const array *a = &c->arrays[BFFT_INPUT][brick];
    void *host;
    if (!get_host(&host, a, brick))
        return false;
    memset(host, 0, (size_t)a->bytes);
    const bfft_list list = list_of(c, BFFT_INPUT, brick);
    write_input(host, c->problem, a, &list, false);
    if (!has_closed_form(c->problem))
        projection_add(total, c->problem, BFFT_INPUT, a, &list, host);
    if (c->problem->callbacks)
        write_input(host, c->problem, a, &list, true);
    sphere_free(&list);
    return device_upload(a->device, a->data, host, a->bytes);
}

/* The factors of the multiplier along one axis of its brick. The caller frees them. */
static phasor *list_factors(const problem *p, const bfft_brick *brick, int axis)
{
    phasor *factors = allocate((size_t)(brick->upper[axis] - brick->lower[axis]), sizeof *factors);
    for (int64_t i = brick->lower[axis]; i < brick->upper[axis]; i++)
        factors[i - brick->lower[axis]] =
            !problem_transforms(p, axis) ? (phasor){1, 0}
            : has_closed_form(p)         ? closed_form_factor(p, axis, i)
                                 : multiplier_factor(p->solver.convolve, axis, i, p->lengths[axis]);
    return factors;
}

static bool prepare_multiplier(const problem *p, const array *a)
{
    void *host;
    if (a->bytes == 0 || !get_host(&host, a, SCRATCH))
        return a->bytes == 0;
    int64_t index[BFFT_MAX_DIMS];
    memcpy(index, a->brick.lower, sizeof index);
    memset(host, 0, (size_t)a->bytes);
    /* Each stored value is written once. */
    bfft_brick stored = a->brick;
    phasor *factors[BFFT_MAX_DIMS] = {0};
    for (int axis = 0; axis < p->ndim; axis++) {
        stored.upper[axis] = stored.stride[axis] ? stored.upper[axis] : stored.lower[axis] + 1;
        factors[axis] = list_factors(p, &stored, axis);
    }
    do {
        phasor value = {1, 0};
        for (int axis = 0; axis < p->ndim; axis++)
            value = phasor_times(value, factors[axis][index[axis] - stored.lower[axis]]);
        const int64_t offset = brick_offset(&a->brick, p->ndim, index);
        for (int part = 0; part < problem_parts(p, BFFT_MULTIPLIER); part++)
            set_real(host, p->precision, array_place(a, p, BFFT_MULTIPLIER, offset, part),
                     (double)(part ? value.im : value.re));
    } while (brick_next(&stored, p->ndim, index));
    for (int axis = 0; axis < p->ndim; axis++)
        free(factors[axis]);
    return device_upload(a->device, a->data, host, a->bytes);
}

static bool fetch(void **host, const array *a)
{
    return get_host(host, a, SCRATCH) && device_download(a->device, *host, a->data, a->bytes);
}

static bool input_survived(const contender *c, int brick)
{
    const array *a = &c->arrays[BFFT_INPUT][brick];
    void *before, *after;
    return get_host(&before, a, brick) && fetch(&after, a) &&
           (memcmp(before, after, (size_t)a->bytes) == 0 || FAIL("%s changed its input", c->name));
}

/* The boxes tile the output. So do the boxes shifted by the width of the ghosts, which then stand
 * in for the elements that they copy. */
static bool read_output(projection *total, const contender *c, int brick, bool shifted)
{
    const problem *p = c->problem;
    array tile = c->arrays[BFFT_OUTPUT][brick];
    void *host;
    if (!fetch(&host, &tile))
        return false;
    int64_t offset = 0;
    for (int axis = 0; axis < p->ndim && tile.bytes > 0; axis++) {
        const int64_t ghosts = problem_ghosts(p, BFFT_OUTPUT, axis);
        tile.brick.lower[axis] += shifted ? ghosts : 0;
        tile.brick.upper[axis] -= shifted ? 0 : ghosts;
        offset += shifted ? ghosts * tile.brick.stride[axis] : 0;
    }
    const int64_t skipped =
        array_place(&tile, p, BFFT_OUTPUT, offset, 0) * problem_real_bytes(p, BFFT_OUTPUT);
    projection_add(total, p, BFFT_OUTPUT, &tile, NULL, skipped ? (char *)host + skipped : host);
    return true;
}

static double worse(double error, double other)
{
    return isnan(other) || other > error ? other : error;
}

static void add_up(projection *total)
{
    team_sum((long double *)total, (int)(sizeof *total / sizeof(long double)));
}

/* `inputs` has this rank's terms. Collective. */
static bool judge_parts(double *error, const contender *c, projection inputs)
{
    bool ok = true;
    *error = 0;
    for (int shifted = 0; shifted <= problem_has_ghosts(c->problem); shifted++) {
        projection total = inputs;
        for (int i = 0; ok && i < c->count[BFFT_OUTPUT]; i++)
            ok = read_output(&total, c, i, shifted);
        add_up(&total);
        *error = worse(*error, projection_error(&total));
    }
    return ok;
}

/* Each brick is a whole output, and the worst one counts. Collective. */
static bool judge_replicas(double *error, const contender *c, projection inputs)
{
    bool ok = true;
    double worst = 0;
    add_up(&inputs);
    for (int i = 0; ok && i < c->count[BFFT_OUTPUT]; i++) {
        projection total = inputs;
        ok = read_output(&total, c, i, true);
        const double own = projection_error(&total);
        worst = fmax(worst, isnan(own) ? INFINITY : own);
    }
    *error = team_max(worst);
    return ok;
}

/* Collective. */
static bool judge_modes(double *error, const contender *c)
{
    long double sums[2] = {0};
    bool ok = true;
    for (int i = 0; ok && i < c->count[BFFT_OUTPUT]; i++) {
        const bfft_list list = list_of(c, BFFT_OUTPUT, i);
        void *host;
        ok = fetch(&host, &c->arrays[BFFT_OUTPUT][i]);
        if (ok)
            closed_form_compare(sums, c->problem, &c->arrays[BFFT_OUTPUT][i], &list, host);
        sphere_free(&list);
    }
    team_sum(sums, 2);
    *error = (double)sqrtl(sums[0] / sums[1]);
    return ok;
}

bool verify(double *error, contender *c)
{
    projection total = {0};
    bool ok = true;
    for (int i = 0; ok && i < c->count[BFFT_OUTPUT]; i++)
        ok = prepare_output(&c->arrays[BFFT_OUTPUT][i]);
    for (int i = 0; ok && i < c->count[BFFT_MULTIPLIER]; i++)
        ok = prepare_multiplier(c->problem, &c->arrays[BFFT_MULTIPLIER][i]);
    for (int i = 0; ok && i < c->count[BFFT_INPUT]; i++)
        ok = prepare_input(&total, c, i);
    ok = team_agree(ok) && c->run(c) && pool_wait();
    for (int i = 0; ok && i < c->count[BFFT_INPUT]; i++)
        ok = c->overwrites_input || input_survived(c, i);
    if (has_closed_form(c->problem))
        return team_agree(ok) && team_agree(judge_modes(error, c));
    const bool replicated = c->problem->layouts[BFFT_OUTPUT] == BFFT_LAYOUT_REPLICATED;
    return team_agree(ok) &&
           team_agree((replicated ? judge_replicas : judge_parts)(error, c, total));
}
