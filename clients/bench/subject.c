#include "subject.h"

#include "coupling.h"
#include "multiply.h"
#include "peers/peer.h"
#include "pool.h"
#include "sphere.h"
#include "support/failure.h"
#include "support/numbers.h"
#include "team.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct subject {
    bfft_plan *plan;
    bfft_exec *exec;
    void *pointers[3][MAX_DEVICES];
} subject;

bool subject_may_destroy_input(const settings *s, const problem *p)
{
    return (p->kind == BFFT_C2R || peer_needs_mesh(p)) && !p->in_place &&
           peers_destroy_c2r_input(s);
}

static bool set_options(bfft_desc *desc, const settings *s, const problem *p, const char *timing)
{
    bool ok = true;
    for (int i = 0; ok && i < s->option_count; i++)
        ok = succeeded(bfft_desc_set_option(desc, s->options[i].name, s->options[i].value));
    char threads[16];
    snprintf(threads, sizeof threads, "%d", p->threads);
    return ok && (!p->threads || succeeded(bfft_desc_set_option(desc, "threads", threads))) &&
           (!timing || succeeded(bfft_desc_set_option(desc, "timing", timing))) &&
           (!s->compile_for ||
            succeeded(bfft_desc_set_option(desc, "compile_for", s->compile_for)));
}

static bool add_brick_with_halo(bfft_desc *desc, const problem *p, bfft_side side,
                                bfft_device place)
{
    bfft_brick brick = problem_dense_brick(p, side, false);
    brick.device = place;
    int64_t before[BFFT_MAX_DIMS], after[BFFT_MAX_DIMS];
    for (int axis = 0; axis < p->ndim; axis++)
        before[axis] = after[axis] = p->halo;
    /* In place, a real row takes the bytes of a row of the half spectrum, with its halos. */
    const int last = p->ndim - 1;
    if (p->in_place && problem_halved_axis(p) == last &&
        problem_parts(p, side) < problem_parts(p, (bfft_side)!side))
        after[last] = 2 * (p->lengths[last] / 2 + 1 + 2 * p->halo) - brick.upper[last] - p->halo;
    return succeeded(bfft_brick_set_halo(&brick, p->ndim, before, after, NULL, NULL)) &&
           succeeded(bfft_desc_add_brick(desc, side, &brick));
}

static bool add_sphere(bfft_desc *desc, const settings *s, const problem *p, bfft_side side)
{
    bool ok = true;
    for (int i = 0; ok && i < s->device_count; i++) {
        bfft_list list = sphere_list(p, i, s->device_count);
        list.device = s->devices[i];
        ok = succeeded(bfft_desc_add_list(desc, side, &list));
        sphere_free(&list);
    }
    return ok;
}

static bool set_layout(bfft_desc *desc, const settings *s, const problem *p, bfft_side side)
{
    if (problem_is_listed(p, side))
        return add_sphere(desc, s, p, side);
    if (p->halo)
        return add_brick_with_halo(desc, p, side, s->devices[0]);
    return succeeded(p->grids[side][0] ? bfft_desc_set_grid(desc, side, p->grids[side])
                                       : bfft_desc_set_layout(desc, side, p->layouts[side]));
}

static bool set_solver(bfft_desc *desc, const problem *p)
{
    const solver *s = &p->solver;
    bool ok = (!s->halved || succeeded(bfft_desc_set_halved_axis(desc, problem_halved_axis(p)))) &&
              succeeded(bfft_desc_set_convolution(desc, s->convolve)) &&
              succeeded(bfft_desc_set_exchange_format(
                  desc, (bfft_format)(BFFT_FORMAT_NATIVE + s->exchange_format)));
    for (int axis = 0; ok && axis < p->ndim; axis++)
        ok = succeeded(bfft_desc_set_axis(desc, axis, problem_axis(p, axis))) &&
             (!s->shared || problem_axis(p, axis) != BFFT_AXIS_BATCH ||
              succeeded(bfft_desc_set_shared_axis(desc, axis, 1)));
    for (bfft_side side = BFFT_INPUT; ok && side <= BFFT_OUTPUT; side++) {
        ok = succeeded(bfft_desc_set_format(
                 desc, side, (bfft_format)(BFFT_FORMAT_NATIVE + s->formats[side]))) &&
             succeeded(bfft_desc_set_planar(desc, side, s->planar[side]));
        for (int axis = p->first; ok && s->extents[side][0] && axis < p->ndim; axis++)
            ok = succeeded(bfft_desc_set_extent(desc, side, axis, problem_extent(p, side, axis)));
        for (int axis = 0; ok && axis < p->ndim; axis++) {
            const int64_t ghosts = problem_ghosts(p, side, axis);
            ok = !ghosts || succeeded(bfft_desc_set_ghosts(desc, side, axis, 0, ghosts, 1));
        }
    }
    return ok;
}

static bool describe(bfft_desc **desc, const settings *s, const contender *c, const char *timing)
{
    const problem *p = c->problem;
    const bool calls_back = c->role == ROLE_BRICKFFT;
    bool ok = succeeded(bfft_desc_create(desc, p->kind, p->precision, p->ndim, p->lengths)) &&
              set_solver(*desc, p);
    const unsigned flags =
        (p->in_place ? BFFT_IN_PLACE : 0) | (p->callbacks && calls_back ? BFFT_LOAD_CALLBACKS : 0) |
        (problem_normalizes(p) ? BFFT_NORMALIZE : 0) | (s->user_work ? BFFT_USER_WORK : 0) |
        (c->shares[BFFT_INPUT] || subject_may_destroy_input(s, p) ? BFFT_DESTROY_INPUT : 0);
    return ok && succeeded(bfft_desc_set_flags(*desc, flags)) &&
           set_layout(*desc, s, p, BFFT_INPUT) && set_layout(*desc, s, p, BFFT_OUTPUT) &&
           succeeded(bfft_desc_set_devices(*desc, s->device_count, s->devices)) &&
           set_options(*desc, s, p, timing) && team_share(*desc);
}

static bool read_bricks(contender *c, const bfft_plan *plan)
{
    for (bfft_side side = BFFT_INPUT; side <= BFFT_MULTIPLIER; side++) {
        c->count[side] = bfft_plan_brick_count(plan, side);
        for (int i = 0; i < c->count[side]; i++) {
            array *a = &c->arrays[side][i];
            if (!succeeded(bfft_plan_get_brick(plan, side, i, &a->brick)) ||
                !succeeded(bfft_plan_get_buffer_bytes(plan, side, i, &a->capacity)))
                return false;
            problem_add_ghosts(c->problem, side, &a->brick);
        }
    }
    return true;
}

static bool set_callbacks(const contender *c, bfft_exec *exec)
{
    bool ok = true;
    for (int i = 0; ok && c->problem->callbacks && i < c->count[BFFT_INPUT]; i++) {
        const array *a = &c->arrays[BFFT_INPUT][i];
        ok = succeeded(
            a->brick.device.backend == BFFT_CPU
                ? bfft_exec_set_load(exec, i, multiply_callback(c->problem), a->table)
                : bfft_exec_set_load_source(exec, i, multiply_source(c->problem), a->table));
    }
    for (int i = 0; ok && problem_coupled_axis(c->problem) >= 0 && i < c->count[BFFT_MULTIPLIER];
         i++)
        ok = coupling_set(exec, c->problem, i, c->arrays[BFFT_MULTIPLIER][i].brick.device);
    return ok;
}

static bool bind_work(const settings *s, const subject *self)
{
    bool ok = true;
    for (int i = 0; ok && s->user_work && i < s->device_count; i++) {
        const device *d;
        int64_t bytes;
        void *work;
        ok = succeeded(bfft_plan_get_work_bytes(self->plan, s->devices[i], &bytes)) &&
             pool_device(&d, s->devices[i]) &&
             pool_get(&work, d, POOL_SLOT_WORK, bytes, POOL_ANYTHING, BFFT_F64) &&
             succeeded(bfft_exec_set_work_buffer(self->exec, d->id, work, bytes));
    }
    return ok;
}

static bool bind_arrays(contender *c, const settings *s, subject *self)
{
    if (!contender_allocate(c) || !bind_work(s, self))
        return false;
    for (bfft_side side = BFFT_INPUT; side <= BFFT_MULTIPLIER; side++)
        for (int i = 0; i < c->count[side]; i++) {
            const array *a = &c->arrays[side][i];
            const device *d = a->device;
            self->pointers[side][i] = a->data;
            if ((d->driver && !s->without_streams &&
                 !succeeded(bfft_exec_set_stream(self->exec, d->id, d->stream))) ||
                (a->imaginary_at && !succeeded(bfft_exec_set_imaginary(
                                        self->exec, side, i, (char *)a->data + a->imaginary_at))) ||
                (side == BFFT_MULTIPLIER &&
                 !succeeded(bfft_exec_set_multiplier(self->exec, i, a->data))))
                return false;
        }
    return true;
}

bfft_status subject_execute(const contender *c)
{
    const subject *self = c->state;
    return bfft_execute_bricks(self->plan, c->count[BFFT_INPUT], self->pointers[BFFT_INPUT],
                               c->count[BFFT_OUTPUT], self->pointers[BFFT_OUTPUT], self->exec);
}

static bool run(contender *c)
{
    if (c->problem->callbacks && c->peer)
        multiply_input(c);
    return succeeded(subject_execute(c));
}

static void destroy(contender *c)
{
    subject *self = c->state;
    bfft_exec_destroy(self->exec);
    bfft_plan_destroy(self->plan);
    free(self);
}

static bool create(contender *c, const settings *s, const char *timing, bool with_arrays)
{
    subject *self = allocate(1, sizeof *self);
    c->state = self;
    c->run = run;
    c->destroy = destroy;
    c->overwrites_input |= c->problem->in_place || subject_may_destroy_input(s, c->problem);
    snprintf(c->name, sizeof c->name, "BrickFFT %s", bfft_version());

    bfft_desc *desc = NULL;
    bool ok = team_agree(describe(&desc, s, c, timing));
    double start = wall_seconds();
    const bfft_status status = ok ? bfft_plan_create(&self->plan, desc) : BFFT_OK;
    c->unsupported = status == BFFT_ERR_UNSUPPORTED;
    ok = ok && succeeded(status);
    c->plan_seconds = wall_seconds() - start;
    bfft_desc_destroy(desc);

    ok = ok && read_bricks(c, self->plan) && succeeded(bfft_exec_create(&self->exec, self->plan)) &&
         (!with_arrays || bind_arrays(c, s, self));
    start = wall_seconds();
    ok = ok && (c->role != ROLE_BRICKFFT || set_callbacks(c, self->exec));
    c->plan_seconds += wall_seconds() - start;
    return team_agree(ok);
}

static bool plain_covers(const problem *p)
{
    (void)p;
    return true;
}

static bool create_plain(contender *c)
{
    if (c->settings->device_count > 1)
        return FAIL("--compare plain takes one device on each rank");

    return create(c, c->settings, NULL, true);
}

const peer plain_peer = {"plain", BFFT_CPU, false, plain_covers, create_plain};

bool subject_create(contender *c, const settings *s, const char *timing)
{
    return create(c, s, timing, !s->compile_for);
}

const bfft_plan *subject_plan(const contender *c)
{
    return ((const subject *)c->state)->plan;
}

void subject_precompile(const settings *s, const problem *p)
{
    contender *c = allocate(1, sizeof *c);
    c->problem = p;
    create(c, s, NULL, false); /* a failure comes back, and is reported, in the case's turn */
    contender_destroy(c);
    free(c);
}
