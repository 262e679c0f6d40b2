/* The sides that the library lays out. Such a side takes the other side's boxes, or a grid over all
 * ranks' device entries, or the boxes where the route from the other side ends. */
#include "plan/layouts.h"

#include "base/status.h"
#include "geometry/grid.h"
#include "plan/route/fastest.h"
#include "problem/bricks.h"
#include "problem/lists.h"

#include <inttypes.h>

static bfft_status resize_brick(const bfft_problem *problem, bfft_side side, int index,
                                const bfft_box *field, const bfft_box *other_field)
{
    const bfft_transform *transform = &problem->transform;
    bfft_brick *brick = &problem->operands[side].bricks.items[index].brick;
    bfft_box box = bfft_brick_box(brick, transform->ndim);
    for (int axis = 0; axis < transform->ndim; axis++) {
        bool halved =
            bfft_transform_changes_type(transform) && axis == bfft_transform_halved_axis(transform);
        if (!halved && field->upper[axis] == other_field->upper[axis])
            continue;
        bool whole = bfft_box_extent(&box, axis) == other_field->upper[axis];
        if (!whole && !bfft_box_is_empty(&box))
            return BFFT_FAIL(BFFT_ERR_LAYOUT,
                             "%s holds only [%" PRId64 ", %" PRId64
                             ") of the %s axis %d, so the %s cannot have the same boxes; add its "
                             "bricks, or set a layout",
                             bfft_brick_name_of(problem, (bfft_side)!side, index).text,
                             box.lower[axis], box.upper[axis],
                             halved ? "halved" : "padded or truncated", axis, bfft_side_name(side));
        brick->lower[axis] = 0;
        brick->upper[axis] = whole ? field->upper[axis] : 0;
    }
    return BFFT_OK;
}

static bool ghosts_match(const bfft_transform *transform)
{
    const bfft_ghosts *in = transform->ghosts[BFFT_INPUT], *out = transform->ghosts[BFFT_OUTPUT];
    for (int axis = 0; axis < transform->ndim; axis++)
        if (in[axis].before != out[axis].before || in[axis].after != out[axis].after)
            return false;
    return true;
}

static bfft_status copy_other_side(bfft_problem *problem, bfft_side side, bfft_pool *pool)
{
    const bfft_transform *transform = &problem->transform;
    bfft_side other = side == BFFT_INPUT ? BFFT_OUTPUT : BFFT_INPUT;
    if (problem->operands[other].listing.lists) {
        BFFT_TRY(bfft_lists_check_side(transform, side));
        problem->operands[side].listing = problem->operands[other].listing;
    }
    bool in_place = transform->flags & BFFT_IN_PLACE;
    bfft_box field = bfft_transform_side_box(transform, side);
    bfft_box other_field = bfft_transform_side_box(transform, other);
    if (in_place &&
        (bfft_transform_changes_type(transform) || !bfft_box_equal(&field, &other_field)))
        return BFFT_FAIL(BFFT_ERR_LAYOUT,
                         "an in-place %s cannot take its %s bricks from the %s bricks, since their "
                         "types or extents differ; add them, or set a layout",
                         bfft_kind_name(transform->kind), bfft_side_name(side),
                         bfft_side_name(other));
    if (in_place && !ghosts_match(transform))
        return BFFT_FAIL(BFFT_ERR_LAYOUT,
                         "in place, the %s cannot take its bricks from the %s, since their ghosts "
                         "differ; add them, or set a layout",
                         bfft_side_name(side), bfft_side_name(other));
    bfft_brick_list *list = &problem->operands[side].bricks;
    list->count = problem->operands[other].bricks.count;
    BFFT_POOL_NEW(pool, list->items, list->count);
    for (int i = 0; i < list->count; i++) {
        list->items[i] = problem->operands[other].bricks.items[i];
        BFFT_TRY(resize_brick(problem, side, i, &field, &other_field));
        if (!in_place)
            bfft_brick_set_dense_with_ghosts(transform, side, &list->items[i].brick, NULL);
    }
    /* Strides that were only read are now written too, which asks more of them. */
    return in_place ? bfft_bricks_check_added(problem, side, pool) : BFFT_OK;
}

/* The first few of the axes that need not stay whole. There may be none. */
static bfft_dims split_axes(const bfft_transform *transform, bfft_side side)
{
    int axes[BFFT_MAX_DIMS], count = 0;
    for (int axis = 0; axis < transform->ndim; axis++)
        if (!(bfft_transform_whole_axes(transform, side) & bfft_dim(axis)))
            axes[count++] = axis;
    bfft_layout layout = transform->layouts[side];
    int taken = layout == BFFT_LAYOUT_PENCILS ? 2 : 1;
    if (layout == BFFT_LAYOUT_BLOCKS && count > 1)
        taken = count - (transform->axes[axes[count - 1]] == BFFT_AXIS_BATCH);
    bfft_dims split = 0;
    for (int i = 0; i < taken && i < count; i++)
        split |= bfft_dim(axes[i]);
    return split;
}

static void set_strides(const bfft_problem *problem, bfft_side side, bfft_brick *brick,
                        const int *order)
{
    const bfft_transform *transform = &problem->transform;
    int halved = bfft_transform_halved_axis(transform);
    bool padded = bfft_transform_changes_type(transform) && (transform->flags & BFFT_IN_PLACE) &&
                  problem->operands[side].real && !bfft_transform_ghost_axes(transform, side) &&
                  brick->upper[halved] - brick->lower[halved] == transform->lengths[halved];
    if (padded)
        brick->upper[halved] = 2 * (transform->lengths[halved] / 2 + 1);
    bfft_brick_set_dense_with_ghosts(transform, side, brick, order);
    if (padded)
        brick->upper[halved] = transform->lengths[halved];
}

static bfft_status choose_grid(const bfft_problem *problem, bfft_side side, const bfft_box *field,
                               bfft_grid *grid)
{
    const bfft_transform *transform = &problem->transform;
    const int *parts = transform->grids[side];
    bfft_layout layout = transform->layouts[side];
    bool chosen = !parts[0] && layout != BFFT_LAYOUT_REPLICATED;
    /* If all axes must stay whole, the grid cuts an unused dimension of extent 1. Only one of its
     * parts is then not empty. */
    bfft_dims allowed = split_axes(transform, side);
    *grid = bfft_grid_choose(field, allowed ? allowed : bfft_dim(BFFT_MAX_DIMS),
                             chosen ? problem->entry_count : 1, BFFT_GRID_LEAST_SURFACE);
    double count = 1;
    for (int axis = 0; parts[0] && axis < transform->ndim; axis++) {
        grid->parts[axis] = parts[axis];
        count *= parts[axis];
    }
    if (parts[0] && count != problem->entry_count)
        return BFFT_FAIL(
            BFFT_ERR_LAYOUT,
            "the %s grid has %.0f parts, but all ranks together have %d device entries",
            bfft_side_name(side), count, problem->entry_count);
    return BFFT_OK;
}

static bfft_status split_over_entries(bfft_problem *problem, const bfft_request *request,
                                      bfft_side side, bfft_pool *pool)
{
    const bfft_transform *transform = &problem->transform;
    bfft_layout layout = transform->layouts[side];
    bfft_box field = bfft_transform_side_box(transform, side);
    bfft_box *boxes = NULL;
    bfft_grid grid;
    int order[BFFT_BOX_DIMS];
    if (bfft_layout_is_fastest(layout) && split_axes(transform, side) && problem->entry_count > 1) {
        BFFT_POOL_NEW(pool, boxes, problem->entry_count);
        BFFT_TRY(bfft_layout_fastest(problem, request, side, boxes, order));
    } else {
        BFFT_TRY(choose_grid(problem, side, &field, &grid));
    }

    bfft_brick_list *list = &problem->operands[side].bricks;
    BFFT_POOL_NEW(pool, list->items, problem->entry_count);
    list->count = problem->entry_count;
    for (int i = 0; i < list->count; i++) {
        bfft_brick *brick = &list->items[i].brick;
        list->items[i].place = problem->entry_places[i];
        brick->device = problem->places[problem->entry_places[i]].device;
        bfft_box box = boxes ? boxes[i] : bfft_grid_part(&grid, &field, i);
        if (bfft_box_extent(&box, BFFT_MAX_DIMS) == 0)
            box = (bfft_box){0};
        for (int axis = 0; axis < transform->ndim; axis++) {
            brick->lower[axis] = box.lower[axis];
            brick->upper[axis] = box.upper[axis];
        }
        set_strides(problem, side, brick, boxes && layout == BFFT_LAYOUT_FASTEST ? order : NULL);
        bfft_brick held = bfft_brick_with_ghosts(transform, side, brick);
        if (bfft_brick_span(&held, transform->ndim) < 0)
            return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                             "with its ghosts, a brick of the %s would have more than %" PRId64
                             " elements",
                             bfft_side_name(side), 2 * BFFT_MAX_ELEMENTS);
    }
    return BFFT_OK;
}

static bfft_status apply_layouts(bfft_problem *problem, const bfft_request *request,
                                 bfft_pool *pool)
{
    const bfft_layout *layouts = problem->transform.layouts;
    const bool added[2] = {problem->operands[0].bricks.count > 0,
                           problem->operands[1].bricks.count > 0};
    /* FASTEST follows from the other side, so it goes last. */
    int first = bfft_layout_is_fastest(layouts[BFFT_INPUT]) &&
                !bfft_layout_is_fastest(layouts[BFFT_OUTPUT]);
    for (int i = 0; i < 2; i++) {
        bfft_side side = (bfft_side)(i ^ first);
        if (added[side])
            continue;
        bool can_copy = !problem->operands[!side].listing.lists ||
                        bfft_transform_is_round_trip(&problem->transform);
        if (layouts[side] == BFFT_LAYOUT_SAME && added[!side] && can_copy)
            BFFT_TRY(copy_other_side(problem, side, pool));
        else
            BFFT_TRY(split_over_entries(problem, request, side, pool));
    }
    return BFFT_OK;
}

bfft_status bfft_problem_complete(bfft_problem *problem, const bfft_request *request,
                                  bfft_pool *pool)
{
    bfft_operands_describe(problem->operands, &problem->transform);
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        if (problem->operands[side].bricks.count)
            BFFT_TRY(bfft_bricks_check_added(problem, side, pool));
        if (problem->operands[side].listing.lists)
            BFFT_TRY(bfft_lists_check(problem, side));
    }
    BFFT_TRY(apply_layouts(problem, request, pool));
    return problem->transform.flags & BFFT_IN_PLACE ? bfft_bricks_check_in_place(problem) : BFFT_OK;
}
