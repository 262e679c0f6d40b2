/* The mesh part of particle-mesh Ewald, as a user of the peer would write it on slabs: add the
 * ghosts to their owners, transform, and for each component multiply, transform back and fill the
 * ghosts. With ghosts only between slabs, the peer works in the arrays that hold them. Ghosts at
 * the ends of rows do not fit its layout, so they cost a copy each way. */
#include "peers/peer.h"

#include "coupling.h"
#include "support/failure.h"
#include "support/text.h"
#include "support/wide.h"
#include "team.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COMPONENTS = 8 };

typedef struct mesh {
    problem problems[2];
    contender forward, backward[MOST_COMPONENTS];
    int components;
    const int64_t *n, *ghosts; /* of the three transformed axes */
    bool copies;
    int64_t planes;       /* of this rank's slab */
    int64_t plane, row;   /* the strides of the peer's real arrays */
    double *ghost_planes; /* as they arrive from the rank below */
} mesh;

WIDE static void add(double *to, const double *from, int64_t count)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        to[i] += from[i];
}

WIDE static void multiply(double *to, const double *from, const double *table, double weight,
                          int64_t count, int threads)
{
#pragma omp parallel for simd num_threads(threads) if (parallel : threads > 1)
    for (int64_t i = 0; i < count; i++) {
        const double factor = weight * table[i];
        to[2 * i] = from[2 * i] * factor;
        to[2 * i + 1] = from[2 * i + 1] * factor;
    }
}

/* Copies the slab and its ghost planes, adding the ghosts that lie within each plane. */
static void fold_planes(const mesh *m, double *slab, const array *a)
{
    for (int64_t x = 0; x < m->planes + m->ghosts[0]; x++)
        for (int64_t y = 0; y < m->n[1] + m->ghosts[1]; y++) {
            const double *from =
                (double *)a->data + x * a->brick.stride[1] + y * a->brick.stride[2];
            double *to = slab + x * m->plane + y % m->n[1] * m->row;
            if (y < m->n[1])
                memcpy(to, from, (size_t)m->n[2] * sizeof *to);
            else
                add(to, from, m->n[2]);
            add(to, from + m->n[2], m->ghosts[2]);
        }
}

static void unfold_planes(const mesh *m, const array *a, const double *slab)
{
    for (int64_t x = 0; x < m->planes + m->ghosts[0]; x++)
        for (int64_t y = 0; y < m->n[1] + m->ghosts[1]; y++) {
            const double *from = slab + x * m->plane + y % m->n[1] * m->row;
            double *to = (double *)a->data + x * a->brick.stride[1] + y * a->brick.stride[2];
            memcpy(to, from, (size_t)m->n[2] * sizeof *to);
            memcpy(to + m->n[2], from, (size_t)m->ghosts[2] * sizeof *to);
        }
}

static bool run(contender *c)
{
    mesh *m = c->state;
    const int64_t ghost_reals = m->ghosts[0] * m->plane, above = m->planes * m->plane;
    const array *spectrum = m->forward.arrays[BFFT_OUTPUT];
    double *slab = m->forward.arrays[BFFT_INPUT][0].data;
    if (m->copies)
        fold_planes(m, slab, c->arrays[BFFT_INPUT]);
    team_pass_on(m->ghost_planes, slab + above, ghost_reals, 1);
    add(slab, m->ghost_planes, ghost_reals);
    if (!m->forward.run(&m->forward))
        return false;
    for (int e = 0; e < m->components; e++) {
        contender *backward = &m->backward[m->copies ? 0 : e];
        multiply(backward->arrays[BFFT_INPUT][0].data, spectrum->data,
                 c->arrays[BFFT_MULTIPLIER][0].data, coupling_weight(c->problem, e, 0),
                 brick_span(&spectrum->brick, 3), c->threads);
        if (!backward->run(backward))
            return false;
        slab = backward->arrays[BFFT_OUTPUT][0].data;
        team_pass_on(slab + above, slab, ghost_reals, -1);
        if (m->copies)
            unfold_planes(m, &c->arrays[BFFT_OUTPUT][e], slab);
    }
    return true;
}

static void destroy(contender *c)
{
    mesh *m = c->state;
    for (int e = MOST_COMPONENTS - 1; e >= 0; e--)
        contender_destroy(&m->backward[e]);
    contender_destroy(&m->forward);
    free(m->ghost_planes);
    free(m);
}

bool peer_covers_mesh(const peer *other, const problem *p)
{
    bool fits = other == &fftw_peer && p->kind == BFFT_R2C && p->precision == BFFT_F64 &&
                p->ndim == 4 && problem_coupled_axis(p) == 0 && problem_halved_axis(p) == 3 &&
                problem_extent(p, BFFT_INPUT, 0) == 1 && p->solver.ghosts[0] == 0 &&
                problem_extent(p, BFFT_OUTPUT, 0) <= MOST_COMPONENTS && !p->in_place &&
                !p->callbacks;
    for (int axis = 1; fits && axis < 4; axis++)
        fits = problem_axis(p, axis) == BFFT_AXIS_DFT;
    return fits || FAIL("only fftw has ghosts or a coupled axis, and only in cases like those of "
                        "the suite mesh");
}

/* In place, FFTW-MPI is about a tenth faster here than out of place. */
static bool create_half(contender *half, const contender *c, bool backward, int component)
{
    mesh *m = c->state;
    problem *p = &m->problems[backward];
    *p = (problem){.kind = backward ? BFFT_C2R : BFFT_R2C,
                   .precision = BFFT_F64,
                   .ndim = 3,
                   .lengths = {m->n[0], m->n[1], m->n[2]},
                   .in_place = true};
    p->layouts[backward ? BFFT_INPUT : BFFT_OUTPUT] = BFFT_LAYOUT_FASTEST;
    *half = (contender){.role = c->role,
                        .peer = c->peer,
                        .settings = c->settings,
                        .problem = p,
                        .threads = c->threads,
                        .spare_bytes = m->ghosts[0] * m->n[1] * (m->n[2] + 2) * 8};
    half->first_slot = MOST_COMPONENTS + backward + component;
    return peer_create(half);
}

/* The peer's array as one component of the problem's side. */
static array as_component(const array *a, int component)
{
    array wider = *a;
    wider.capacity = 0;
    wider.brick.lower[0] = component;
    wider.brick.upper[0] = component + 1;
    memcpy(wider.brick.lower + 1, a->brick.lower, 3 * sizeof(int64_t));
    memcpy(wider.brick.upper + 1, a->brick.upper, 3 * sizeof(int64_t));
    memcpy(wider.brick.stride + 1, a->brick.stride, 3 * sizeof(int64_t));
    return wider;
}

static array with_ghosts(const contender *c, const array *a, int component)
{
    const mesh *m = c->state;
    array grown = as_component(a, component);
    problem_add_ghosts(c->problem, BFFT_INPUT, &grown.brick);
    if (m->copies) {
        grown.brick.stride[2] = grown.brick.upper[3];
        grown.brick.stride[1] = grown.brick.upper[3] * grown.brick.upper[2];
    }
    grown.bytes = brick_span(&grown.brick, 4) * 8;
    return grown;
}

static bool lay_out(contender *c, const mesh *m)
{
    c->count[BFFT_MULTIPLIER] = 1;
    c->arrays[BFFT_MULTIPLIER][0] = as_component(m->forward.arrays[BFFT_OUTPUT], 0);
    if (!m->copies && !contender_allocate(c))
        return false;
    c->count[BFFT_INPUT] = 1;
    c->count[BFFT_OUTPUT] = m->components;
    c->arrays[BFFT_INPUT][0] = with_ghosts(c, m->forward.arrays[BFFT_INPUT], 0);
    for (int e = 0; e < m->components; e++)
        c->arrays[BFFT_OUTPUT][e] =
            with_ghosts(c, m->backward[m->copies ? 0 : e].arrays[BFFT_OUTPUT], e);
    return !m->copies || contender_allocate(c);
}

bool peer_create_mesh(contender *c)
{
    mesh *m = allocate(1, sizeof *m);
    c->state = m;
    c->run = run;
    c->destroy = destroy;
    m->n = c->problem->lengths + 1;
    m->ghosts = c->problem->solver.ghosts + 1;
    m->components = (int)problem_extent(c->problem, BFFT_OUTPUT, 0);
    m->copies = m->ghosts[1] || m->ghosts[2];
    c->overwrites_input = !m->copies;
    if (!create_half(&m->forward, c, false, 0))
        return false;
    c->plan_seconds = m->forward.plan_seconds;
    for (int e = 0; e < (m->copies ? 1 : m->components); e++) {
        if (!create_half(&m->backward[e], c, true, e))
            return false;
        c->plan_seconds += m->backward[e].plan_seconds;
    }
    APPEND(c->name, "%s, with ghosts by hand", m->forward.name);
    APPEND(c->build, "%s", m->forward.build);
    c->from_wisdom = m->forward.from_wisdom && m->backward[0].from_wisdom;

    const bfft_brick *slab = &m->forward.arrays[BFFT_INPUT][0].brick;
    m->planes = slab->upper[0] - slab->lower[0];
    m->plane = slab->stride[0];
    m->row = slab->stride[1];
    m->ghost_planes = allocate((size_t)(m->ghosts[0] * m->plane + 1), sizeof(double));
    return team_agree(m->planes > 0 && m->planes >= m->ghosts[0]
                          ? lay_out(c, m)
                          : FAIL("the peer's slabs are too thin for these ghosts"));
}
