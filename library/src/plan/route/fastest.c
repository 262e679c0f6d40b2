/* Finding the fastest layout of a side by planning the route towards it. Where the route's last
 * split does not fit the device entries, a grid that keeps the same axes whole takes its place. */
#include "plan/route/fastest.h"

#include "geometry/grid.h"
#include "plan/route/route.h"
#include "problem/bricks.h"

#include <string.h>

static bool keeps_whole_axes(const bfft_transform *transform, bfft_side side,
                             const bfft_split *split, const bfft_box *field)
{
    for (int axis = 0; axis < transform->ndim; axis++)
        if ((bfft_transform_whole_axes(transform, side) & bfft_dim(axis)) &&
            !bfft_split_has_whole(split, axis, field->upper[axis]))
            return false;
    return true;
}

/* Gives each cell an entry of its own place, if there are enough and none is overloaded. */
static bfft_status fit_into_entries(bfft_builder *b, const bfft_split *split, bfft_side side,
                                    const bfft_box *field, bfft_box *boxes, bool *fits)
{
    const bfft_problem *problem = b->problem;
    *fits = false;
    if (!keeps_whole_axes(&problem->transform, side, split, field))
        return BFFT_OK;
    int *free_entry, *next_entry; /* a list of entries for each place; entries are one too high */
    BFFT_POOL_NEW(b->scratch, free_entry, problem->place_count);
    BFFT_POOL_NEW(b->scratch, next_entry, problem->entry_count);
    for (int entry = problem->entry_count - 1; entry >= 0; entry--) {
        next_entry[entry] = free_entry[problem->entry_places[entry]];
        free_entry[problem->entry_places[entry]] = entry + 1;
        memset(&boxes[entry], 0, sizeof *boxes);
    }
    int64_t share = bfft_ceil_div(bfft_box_volume(field), problem->entry_count);
    for (int i = 0; i < split->count; i++) {
        const bfft_cell *cell = &split->cells[i];
        int entry = free_entry[cell->place] - 1;
        if (entry < 0 || bfft_box_volume(&cell->box) >= 2 * share)
            return BFFT_OK;
        free_entry[cell->place] = next_entry[entry];
        boxes[entry] = cell->box;
    }
    *fits = true;
    return BFFT_OK;
}

/* Keeps the first of the `wishes` whole that leaves work for every entry. */
static void split_afresh(const bfft_problem *problem, bfft_side side, const bfft_box *field,
                         const bfft_dims *wishes, int wish_count, bfft_box *boxes)
{
    bfft_dims whole = bfft_transform_whole_axes(&problem->transform, side);
    bfft_dims allowed = (bfft_dim(problem->transform.ndim) - 1) & ~whole;
    for (int i = 0; i < wish_count; i++) {
        if (bfft_box_volume_without(field, wishes[i] | whole) >= problem->entry_count) {
            allowed &= ~wishes[i];
            break;
        }
    }
    bfft_grid grid = bfft_grid_choose(field, allowed, problem->entry_count, BFFT_GRID_BALANCE);
    for (int entry = 0; entry < problem->entry_count; entry++)
        boxes[entry] = bfft_grid_part(&grid, field, entry);
}

/* With both sides free, the first keeps as many transformed axes whole as it can. */
static void choose_first_side(const bfft_problem *problem, bfft_side side, const bfft_box *field,
                              bfft_box *boxes)
{
    const bfft_transform *transform = &problem->transform;
    bfft_dims wishes[BFFT_MAX_DIMS], whole = 0;
    for (int axis = BFFT_MAX_DIMS - 1; axis >= 0; axis--) {
        if (axis < transform->ndim && transform->axes[axis] != BFFT_AXIS_BATCH)
            whole |= bfft_dim(axis);
        wishes[axis] = whole;
    }
    split_afresh(problem, side, field, wishes, transform->ndim, boxes);
}

/* The other side has a brick for each entry, and those are whole where the extents differ. */
static void copy_by_entry(const bfft_problem *problem, bfft_side other, bfft_box *boxes)
{
    const bfft_box sizes[] = {bfft_transform_side_box(&problem->transform, other),
                              bfft_transform_side_box(&problem->transform, (bfft_side)!other)};
    for (int entry = 0; entry < problem->entry_count; entry++) {
        boxes[entry] = bfft_brick_box(&problem->operands[other].bricks.items[entry].brick,
                                      problem->transform.ndim);
        for (int axis = 0; axis < problem->transform.ndim; axis++)
            if (sizes[0].upper[axis] != sizes[1].upper[axis])
                boxes[entry] = bfft_box_with_range(
                    &boxes[entry], axis, 0,
                    bfft_box_extent(&boxes[entry], axis) ? sizes[1].upper[axis] : 0);
    }
}

/* A round trip comes back to where it began, so its sides are fastest when they are alike. */
static bfft_status mirror_other_side(bfft_builder *b, bfft_side side, const bfft_box *field,
                                     bfft_box *boxes)
{
    bfft_side other = side == BFFT_INPUT ? BFFT_OUTPUT : BFFT_INPUT;
    bfft_field source;
    bfft_split split;
    BFFT_TRY(bfft_field_of_side(b, other, &source));
    BFFT_TRY(bfft_field_split(b, &source, &split));
    bool fits = true;
    for (int axis = 0; axis < source.shape.ndim && fits; axis++) {
        if (source.shape.box.upper[axis] == field->upper[axis])
            continue;
        fits = bfft_split_has_whole(&split, axis, source.shape.box.upper[axis]);
        BFFT_TRY(bfft_split_resize(b, &split, axis, field->upper[axis], &split));
    }
    fits = fits && keeps_whole_axes(&b->problem->transform, side, &split, field);
    if (fits && bfft_layout_is_fastest(b->problem->transform.layouts[other])) {
        copy_by_entry(b->problem, other, boxes);
        return BFFT_OK;
    }
    if (fits)
        BFFT_TRY(fit_into_entries(b, &split, side, field, boxes, &fits));
    if (!fits)
        choose_first_side(b->problem, side, field, boxes);
    return BFFT_OK;
}

static bfft_status follow_other_side(bfft_builder *b, bfft_side side, const bfft_box *field,
                                     bfft_box *boxes)
{
    bfft_side other = side == BFFT_INPUT ? BFFT_OUTPUT : BFFT_INPUT;
    bfft_field source;
    bfft_split split;
    bfft_route route;
    BFFT_TRY(bfft_field_of_side(b, other, &source));
    BFFT_TRY(bfft_field_split(b, &source, &split));
    BFFT_TRY(bfft_route_find(b, other, &split, NULL, 0, &route));

    const bfft_stage *last = &route.stages[route.count - 1];
    bool fits = false;
    if (!last->spread) {
        BFFT_TRY(bfft_stage_exit_split(b, last, &split));
        BFFT_TRY(fit_into_entries(b, &split, side, field, boxes, &fits));
    }
    if (!fits) {
        bfft_dims wishes[2] = {0, 0};
        for (int i = 0; i < last->step_count && !last->spread; i++) {
            wishes[1] = bfft_dim(last->steps[i].line.dim);
            wishes[0] |= wishes[1];
        }
        split_afresh(b->problem, side, field, wishes, 2, boxes);
    }
    return BFFT_OK;
}

/* A spectrum has whole sticks, and real space has all other transformed axes whole. */
static void choose_beside_lists(const bfft_problem *problem, bfft_side side, const bfft_box *field,
                                bfft_box *boxes)
{
    const bfft_transform *transform = &problem->transform;
    bfft_dims all = bfft_transformed_axes(transform), sticks = bfft_dim(problem->stick_axis);
    bfft_dims whole =
        bfft_transform_is_round_trip(transform) || all == sticks ? sticks : all & ~sticks;
    const bfft_dims wishes[] = {whole | ~all, whole};
    split_afresh(problem, side, field, wishes, BFFT_COUNT_OF(wishes), boxes);
}

/* Split axes are the slowest, so that the passes next to this side work within planes. The last
 * axis stays the fastest, so that no pass has to transpose. With only two axes, kernels that
 * transpose freely do better to keep their lines contiguous. */
static void choose_order(const bfft_problem *problem, const bfft_request *request,
                         const bfft_box *field, const bfft_box *boxes, int *order)
{
    int ndim = problem->transform.ndim, count = 0;
    bool transposes =
        ndim <= 2 && request->abilities[problem->entry_places[0]].rules->transposes_freely;
    bfft_dims cut = 0;
    for (int entry = 0; entry < problem->entry_count; entry++)
        for (int axis = 0; axis < (transposes ? ndim : ndim - 1); axis++)
            if (bfft_box_extent(&boxes[entry], axis) > 0 &&
                bfft_box_extent(&boxes[entry], axis) < field->upper[axis])
                cut |= bfft_dim(axis);
    for (int i = 0; i < 2 * BFFT_BOX_DIMS; i++)
        if (((cut & bfft_dim(i % BFFT_BOX_DIMS)) != 0) == (i < BFFT_BOX_DIMS))
            order[count++] = i % BFFT_BOX_DIMS;
}

bfft_status bfft_layout_fastest(const bfft_problem *problem, const bfft_request *request,
                                bfft_side side, bfft_box *boxes, int *order)
{
    bfft_side other = side == BFFT_INPUT ? BFFT_OUTPUT : BFFT_INPUT;
    bfft_box field = bfft_transform_side_box(&problem->transform, side);
    bfft_status status = BFFT_OK;
    if (problem->operands[other].listing.lists) {
        choose_beside_lists(problem, side, &field, boxes);
    } else if (problem->operands[other].bricks.count == 0 ||
               problem->transform.layouts[other] == BFFT_LAYOUT_REPLICATED) {
        choose_first_side(problem, side, &field, boxes);
    } else {
        bfft_pool scratch = {0};
        bfft_builder b;
        bfft_graph graph;
        status = bfft_builder_start(&b, &graph, problem, request, &scratch, &scratch);
        if (status == BFFT_OK)
            status = (bfft_transform_is_round_trip(&problem->transform)
                          ? mirror_other_side
                          : follow_other_side)(&b, side, &field, boxes);
        bfft_pool_free(&scratch);
    }
    choose_order(problem, request, &field, boxes, order);
    return status;
}
