/* Reads from a pass what its lines are, and how they lie in memory. */
#include "kernels/gpu/tile.h"

#include "base/arithmetic.h"
#include "kernels/trig.h"

static bool is_unit_dim(const bfft_pass *pass, int dim)
{
    const bfft_op *meeting = bfft_pass_meeting(pass);
    return dim != pass->views[BFFT_INPUT].dim && dim != pass->views[BFFT_OUTPUT].dim &&
           !(meeting && dim == meeting->line.dim);
}

/* Whether a view has only one place along a dimension other than its own. */
static bool is_flat(const bfft_pass *pass, bfft_side side, int dim)
{
    const bfft_op *meeting = bfft_pass_meeting(pass);
    if (side == BFFT_MULTIPLIER && pass->views[side].segments[0].stride[dim] == 0)
        return true;
    if (is_unit_dim(pass, dim))
        return pass->extent[dim] == 1;
    return meeting && side < BFFT_SIDE_COUNT && dim != pass->views[side].dim &&
           meeting->entries[side] == 1;
}

/* A flat dimension has no stride that means anything, so it counts as the slowest. A list is taken
 * to follow the order of its table. */
static int64_t distance(const bfft_pass *pass, bfft_side side, int dim)
{
    const bfft_view *view = &pass->views[side];
    const int64_t *stride = view->segments[0].stride;
    if (is_flat(pass, side, dim))
        return INT64_MAX;
    if (view->lookup.present && view->lookup.weight[dim])
        return bfft_abs(view->lookup.weight[dim]) * bfft_max(1, bfft_abs(stride[view->dim]));
    return bfft_abs(stride[dim]);
}

bool bfft_view_is_strided(const bfft_pass *pass, bfft_side side)
{
    for (int d = 0; d < pass->ndim; d++)
        if (distance(pass, side, d) < distance(pass, side, pass->views[side].dim))
            return true;
    return false;
}

int64_t bfft_pass_unit_count(const bfft_pass *pass)
{
    int64_t count = 1;
    for (int d = 0; d < pass->ndim; d++)
        count *= is_unit_dim(pass, d) ? pass->extent[d] : 1;
    return count;
}

/* Whether some dimension outside the unit is faster than `dim`. */
static bool has_units_within(const bfft_pass *pass, bfft_side side, int dim)
{
    for (int d = 0; d < pass->ndim; d++)
        if (is_unit_dim(pass, d) && distance(pass, side, d) < distance(pass, side, dim))
            return true;
    return false;
}

/* Whether a side uses whole sectors only if a tile has neighbouring units. */
static bool needs_neighbours(const bfft_pass *pass, bfft_side side)
{
    return has_units_within(pass, side, pass->views[BFFT_INPUT].dim) &&
           has_units_within(pass, side, pass->views[BFFT_OUTPUT].dim);
}

/* Scattered stores cost more than scattered loads. */
bfft_side bfft_pass_leading_side(const bfft_pass *pass)
{
    return needs_neighbours(pass, BFFT_OUTPUT) || !needs_neighbours(pass, BFFT_INPUT) ? BFFT_OUTPUT
                                                                                      : BFFT_INPUT;
}

int bfft_pass_unit_dims(const bfft_pass *pass, int *dims)
{
    bfft_side side = bfft_pass_leading_side(pass);
    int count = 0;
    for (int d = 0; d < pass->ndim; d++) {
        if (!is_unit_dim(pass, d))
            continue;
        int at = count++;
        for (; at > 0 && distance(pass, side, dims[at - 1]) > distance(pass, side, d); at--)
            dims[at] = dims[at - 1];
        dims[at] = d;
    }
    return count;
}

bool bfft_pass_has_real_middle(const bfft_pass *pass)
{
    const bfft_op *middle = bfft_pass_middle(pass);
    return middle && (middle->real_values || bfft_pass_first_line(pass)->kind == BFFT_LINE_C2R);
}

static bfft_leg describe_leg(const bfft_op *op)
{
    const bfft_line *line = &op->line;
    bool real = bfft_line_is_real(line);
    bfft_leg leg = {.line = *line,
                    .packed = real && line->length % 2 == 0,
                    .mixes = bfft_line_is_trig(line),
                    .breadth = 1,
                    .window = op->window};
    leg.length =
        (int)(leg.mixes ? bfft_trig_dft_length(line, false) : bfft_line_complex_length(line));
    leg.counts[0] = leg.counts[1] = leg.length;
    if (real && !leg.packed)
        leg.counts[line->kind == BFFT_LINE_R2C] = leg.length / 2 + 1;
    return leg;
}

static void describe_plane(bfft_tile_problem *problem)
{
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        bfft_leg *leg = &problem->legs[side], *other = &problem->legs[!side];
        int64_t positions = side == BFFT_INPUT ? bfft_line_input_count(&other->line)
                                               : bfft_line_output_count(&other->line);
        leg->breadth = (int)(other->window.count ? other->window.count : positions);
        leg->across_dim = other->line.dim;
    }
}

static void describe_meeting(bfft_tile_problem *problem, const bfft_pass *pass)
{
    const bfft_op *op = bfft_pass_meeting(pass);
    const bfft_leg *first = problem->legs;
    bool alone = first->line.kind == BFFT_LINE_COUPLED;
    int parts = bfft_leg_has_pairs(first, 1) ? 2 : 1;
    problem->meeting = (bfft_meeting){
        .entries = (int)op->line.length,
        .slots = alone ? 1 : (int)bfft_line_output_count(&first->line) / parts,
        .parts = parts,
        .entry_bytes = (int)bfft_element_bytes(pass->precision, problem->real_middle),
        .alone = alone,
        .deep = has_units_within(pass, op->view, first->line.dim)};
    problem->broad = !alone;
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT && !alone; side++) {
        problem->legs[side].breadth = (int)op->entries[side];
        problem->legs[side].across_dim = op->line.dim;
    }
}

bfft_tile_problem bfft_tile_problem_of(const bfft_pass *pass, bfft_tile_wishes wishes)
{
    bfft_tile_problem problem = {.units = bfft_pass_unit_count(pass),
                                 .leg_count = bfft_pass_line_count(pass),
                                 .plane = bfft_pass_is_plane(pass),
                                 .broad = bfft_pass_is_plane(pass),
                                 .wishes = wishes,
                                 .twiddled_side = -1,
                                 .value_bytes = (int)bfft_element_bytes(pass->precision, false)};
    for (int leg = 0; leg < problem.leg_count; leg++)
        problem.legs[leg] = describe_leg(bfft_pass_transform(pass, leg));
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        problem.strided[side] = bfft_view_is_strided(pass, side);
        if (bfft_pass_modulation(pass, side)->kind == BFFT_MODULATE_TWIDDLE)
            problem.twiddled_side = (int)side;
        bool in_pairs = bfft_leg_at(&problem, (int)side)->packed && !problem.strided[side];
        problem.row_bytes[side] =
            (int)bfft_element_bytes(pass->precision, pass->views[side].real && !in_pairs);
    }
    if (problem.plane)
        describe_plane(&problem);
    problem.real_middle = bfft_pass_has_real_middle(pass);
    if (bfft_pass_meeting(pass))
        describe_meeting(&problem, pass);
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT && problem.broad; side++)
        problem.legs[side].deep =
            problem.strided[side] && has_units_within(pass, side, problem.legs[side].across_dim);
    return problem;
}
