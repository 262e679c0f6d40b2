#include "problem.h"

#include "support/numbers.h"
#include "support/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void problem_add_batch(problem *p, int64_t batch)
{
    if (batch == 1)
        return;
    memmove(p->lengths + 1, p->lengths, (size_t)p->ndim * sizeof *p->lengths);
    p->lengths[0] = batch;
    p->ndim++;
    p->first = 1;
}

int64_t problem_batch(const problem *p)
{
    return p->first ? p->lengths[0] : 1;
}

double problem_points(const problem *p)
{
    double points = 1;
    for (int axis = p->first; axis < p->ndim; axis++)
        points *= (double)p->lengths[axis];
    return points;
}

double problem_flops(const problem *p)
{
    const int coupled = problem_coupled_axis(p);
    const double points = problem_points(p) / (coupled < 0 ? 1 : (double)p->lengths[coupled]);
    const bool real = p->kind != BFFT_C2C_FORWARD && p->kind != BFFT_C2C_BACKWARD;
    int64_t transforms = p->solver.convolve ? 2 : 1;
    if (coupled >= 0)
        transforms =
            problem_extent(p, BFFT_INPUT, coupled) + problem_extent(p, BFFT_OUTPUT, coupled);
    return (real ? 2.5 : 5) * (double)transforms * (double)problem_batch(p) * points * log2(points);
}

bool problem_has_solver_flags(const problem *p)
{
    const solver *s = &p->solver;
    return s->axes[0] || s->halved || s->convolve || s->extents[0][0] || s->extents[1][0] ||
           s->formats[0] || s->formats[1] || s->planar[0] || s->planar[1] || s->exchange_format ||
           s->shared || s->sphere || problem_has_ghosts(p);
}

bfft_axis problem_axis(const problem *p, int axis)
{
    if (axis < p->first)
        return BFFT_AXIS_BATCH;
    if (p->solver.axes[0])
        return p->solver.axes[p->solver.axes[1] ? axis - p->first : 0];
    return p->kind == BFFT_R2R ? BFFT_AXIS_DCT2 : BFFT_AXIS_DFT;
}

bool problem_transforms(const problem *p, int axis)
{
    return problem_axis(p, axis) != BFFT_AXIS_BATCH && problem_axis(p, axis) != BFFT_AXIS_COUPLED;
}

int problem_coupled_axis(const problem *p)
{
    int axis = p->ndim - 1;
    while (axis >= 0 && problem_axis(p, axis) != BFFT_AXIS_COUPLED)
        axis--;
    return axis;
}

int problem_halved_axis(const problem *p)
{
    if (p->solver.halved)
        return p->first + p->solver.halved - 1;
    int axis = p->kind == BFFT_R2C || p->kind == BFFT_C2R ? p->ndim - 1 : -1;
    while (axis >= 0 && problem_axis(p, axis) != BFFT_AXIS_DFT)
        axis--;
    return axis;
}

bool problem_starts_from_modes(const problem *p)
{
    return p->kind == BFFT_C2C_BACKWARD || p->kind == BFFT_C2R;
}

bool problem_is_spectrum(const problem *p, bfft_side side)
{
    const bool transformed = side == (p->solver.convolve ? BFFT_MULTIPLIER : BFFT_OUTPUT);
    return transformed != problem_starts_from_modes(p);
}

bool problem_is_listed(const problem *p, bfft_side side)
{
    return p->solver.sphere && side != BFFT_MULTIPLIER && problem_is_spectrum(p, side);
}

bool problem_has_ghosts(const problem *p)
{
    for (int axis = 0; axis < BFFT_MAX_DIMS; axis++)
        if (p->solver.ghosts[axis])
            return true;
    return false;
}

int64_t problem_ghosts(const problem *p, bfft_side side, int axis)
{
    const bool has_none =
        side == BFFT_MULTIPLIER || problem_is_spectrum(p, side) || axis < p->first;
    return has_none ? 0 : p->solver.ghosts[axis - p->first];
}

void problem_add_ghosts(const problem *p, bfft_side side, bfft_brick *brick)
{
    for (int axis = 0; axis < p->ndim && brick_span(brick, p->ndim) > 0; axis++)
        brick->upper[axis] += problem_ghosts(p, side, axis);
}

bool problem_normalizes(const problem *p)
{
    return p->solver.convolve && p->solver.formats[BFFT_OUTPUT] == STORED_F16;
}

int64_t problem_extent(const problem *p, bfft_side side, int axis)
{
    if (side != BFFT_MULTIPLIER && axis >= p->first && p->solver.extents[side][0])
        return p->solver.extents[side][axis - p->first];
    const bool halved = axis == problem_halved_axis(p) && problem_is_spectrum(p, side);
    return halved ? p->lengths[axis] / 2 + 1 : p->lengths[axis];
}

int problem_parts(const problem *p, bfft_side side)
{
    if (side == BFFT_MULTIPLIER)
        return p->solver.convolve == BFFT_MULTIPLIER_REAL ? 1 : 2;
    return reals_per_element(p->kind, p->solver.convolve ? BFFT_INPUT : side);
}

storage problem_format(const problem *p, bfft_side side)
{
    return side == BFFT_MULTIPLIER ? STORED_NATIVE : p->solver.formats[side];
}

bool problem_is_planar(const problem *p, bfft_side side)
{
    return side != BFFT_MULTIPLIER && p->solver.planar[side];
}

int64_t problem_real_bytes(const problem *p, bfft_side side)
{
    return (int64_t[]){real_bytes(p->precision), 4, 2, 2}[problem_format(p, side)];
}

bfft_brick problem_dense_brick(const problem *p, bfft_side side, bool padded)
{
    const bool pad = padded && problem_parts(p, side) < problem_parts(p, (bfft_side)!side);
    bfft_brick brick = {0};
    int64_t stride = 1;
    for (int axis = p->ndim - 1; axis >= 0; axis--) {
        brick.upper[axis] = problem_extent(p, side, axis);
        brick.stride[axis] = stride;
        stride *= pad && axis == p->ndim - 1 ? 2 * (p->lengths[axis] / 2 + 1) : brick.upper[axis];
    }
    return brick;
}

problem_name name_layout(const problem *p, bfft_side side)
{
    problem_name name = {""};
    for (int axis = 0; axis < p->ndim && p->grids[side][axis]; axis++)
        APPEND(name.text, "%s%d", axis ? "x" : "", p->grids[side][axis]);
    if (!name.text[0])
        APPEND(name.text, "%s", layout_names[p->layouts[side]]);
    return name;
}

static void name_solver(problem_name *name, const solver *s)
{
    for (int axis = 0; axis < BFFT_MAX_DIMS && s->axes[axis]; axis++)
        APPEND(name->text, "%s%s", axis ? "," : " ", axis_names[s->axes[axis] - BFFT_AXIS_DFT]);
    if (s->halved)
        APPEND(name->text, " halved-axis=%d", s->halved - 1);
    if (s->convolve)
        APPEND(name->text, " convolve=%s", multiplier_names[s->convolve - BFFT_MULTIPLIER_REAL]);
    if (s->shared)
        APPEND(name->text, " shared");
    if (s->sphere)
        APPEND(name->text, " sphere=%" PRId64, s->sphere);
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        for (int axis = 0; axis < BFFT_MAX_DIMS && s->extents[side][axis]; axis++)
            APPEND(name->text, "%s%" PRId64,
                   axis   ? "x"
                   : side ? " out-extents="
                          : " in-extents=",
                   s->extents[side][axis]);
        if (s->formats[side] || s->planar[side])
            APPEND(name->text, " %s-format=%s%s", side ? "out" : "in",
                   format_names[s->formats[side]], s->planar[side] ? ",planar" : "");
    }
    if (s->exchange_format)
        APPEND(name->text, " exchange-format=%s", format_names[s->exchange_format]);
}

problem_name name_problem(const problem *p)
{
    problem_name name = {""};
    APPEND(name.text, "%s %s ", kind_names[p->kind], precision_names[p->precision]);
    for (int axis = p->first; axis < p->ndim; axis++)
        APPEND(name.text, "%s%" PRId64, axis > p->first ? "x" : "", p->lengths[axis]);
    if (p->first)
        APPEND(name.text, " batch %" PRId64, p->lengths[0]);
    name_solver(&name, &p->solver);
    for (int axis = 0; axis < p->ndim - p->first && problem_has_ghosts(p); axis++)
        APPEND(name.text, "%s%" PRId64, axis ? "," : " ghosts=", p->solver.ghosts[axis]);
    if (p->in_place)
        APPEND(name.text, " in-place");
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++)
        if (p->layouts[side] != BFFT_LAYOUT_SAME)
            APPEND(name.text, " %s=%s", side ? "out" : "in", name_layout(p, side).text);
    if (p->callbacks)
        APPEND(name.text, " callbacks");
    if (p->halo)
        APPEND(name.text, " halo=%" PRId64, p->halo);
    if (p->misalignment)
        APPEND(name.text, " misalign=%" PRId64, p->misalignment);
    if (p->threads)
        APPEND(name.text, " threads=%d", p->threads);
    return name;
}
