/* Every rank checks the bricks of all ranks, so all give the same message. Tiling is checked by
 * cutting the field into parts that no brick's edge crosses: each part must lie in exactly one
 * brick. */
#include "problem/bricks.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "geometry/partition.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void bfft_brick_set_dense(bfft_brick *brick, int ndim, const int *order)
{
    int64_t stride = 1;
    for (int i = BFFT_BOX_DIMS - 1; i >= 0; i--) {
        int axis = order ? order[i] : i;
        if (axis < ndim && axis < BFFT_MAX_DIMS) {
            brick->stride[axis] = stride;
            /* The caller refuses a brick whose span is absurd, as it then is. */
            if (!bfft_checked_multiply(stride, bfft_max(1, brick->upper[axis] - brick->lower[axis]),
                                       &stride))
                stride = INT64_MAX;
        }
    }
}

bfft_brick bfft_brick_with_ghosts(const bfft_transform *transform, bfft_side side,
                                  const bfft_brick *brick)
{
    bfft_brick held = *brick;
    bfft_box box = bfft_brick_box(brick, transform->ndim);
    if (!bfft_transform_ghost_axes(transform, side) || bfft_box_is_empty(&box))
        return held;
    for (int axis = 0; axis < transform->ndim; axis++) {
        held.lower[axis] -= transform->ghosts[side][axis].before;
        held.upper[axis] += transform->ghosts[side][axis].after;
    }
    return held;
}

void bfft_brick_set_dense_with_ghosts(const bfft_transform *transform, bfft_side side,
                                      bfft_brick *brick, const int *order)
{
    bfft_brick held = bfft_brick_with_ghosts(transform, side, brick);
    bfft_brick_set_dense(&held, transform->ndim, order);
    memcpy(brick->stride, held.stride, sizeof held.stride);
}

int64_t bfft_brick_span(const bfft_brick *brick, int ndim)
{
    bfft_box box = bfft_brick_box(brick, ndim);
    if (bfft_box_is_empty(&box))
        return 0;
    int64_t span = 1;
    for (int axis = 0; axis < ndim; axis++) {
        int64_t reach;
        if (!bfft_checked_multiply(brick->stride[axis], bfft_box_extent(&box, axis) - 1, &reach) ||
            reach == INT64_MIN || !bfft_checked_add(span, bfft_abs(reach), &span) ||
            span > 2 * BFFT_MAX_ELEMENTS)
            return -1;
    }
    return span;
}

int64_t bfft_brick_reach_below(const bfft_brick *brick, int ndim)
{
    bfft_box box = bfft_brick_box(brick, ndim);
    int64_t reach = 0;
    for (int axis = 0; axis < ndim && !bfft_box_is_empty(&box); axis++)
        if (brick->stride[axis] < 0)
            reach -= brick->stride[axis] * (bfft_box_extent(&box, axis) - 1);
    return reach;
}

bool bfft_brick_strides_nest(const bfft_brick *brick, int ndim, int *culprit)
{
    bfft_box box = bfft_brick_box(brick, ndim);
    int64_t stride[BFFT_BOX_DIMS] = {0};
    memcpy(stride, brick->stride, sizeof brick->stride);
    return bfft_box_strides_nest(&box, stride, culprit);
}

static int rank_of(const bfft_problem *problem, bfft_side side, int index)
{
    return problem->places[problem->operands[side].bricks.items[index].place].rank;
}

bfft_brick_name bfft_brick_name_of(const bfft_problem *problem, bfft_side side, int index)
{
    int rank = rank_of(problem, side, index), first = index;
    while (first > 0 && rank_of(problem, side, first - 1) == rank)
        first--;
    bfft_brick_name name;
    snprintf(name.text, sizeof name.text, "%s %s %d of rank %d", bfft_side_name(side),
             problem->operands[side].listing.lists ? "list" : "brick", index - first, rank);
    return name;
}

static bfft_status check_bounds(const bfft_problem *problem, bfft_side side, int index)
{
    const bfft_transform *transform = &problem->transform;
    const bfft_brick *brick = &problem->operands[side].bricks.items[index].brick;
    bfft_box field = bfft_transform_side_box(transform, side);
    for (int axis = 0; axis < transform->ndim; axis++) {
        int64_t lower = brick->lower[axis], upper = brick->upper[axis];
        if (lower >= 0 && lower <= upper && upper <= field.upper[axis])
            continue;
        char hint[128] = "";
        if (bfft_transform_window(transform, side, axis).count)
            snprintf(hint, sizeof hint, "; that is the extent which was set");
        else if (field.upper[axis] != transform->lengths[axis])
            snprintf(hint, sizeof hint,
                     "; this is the halved axis, with n/2 + 1 entries on the complex side (n = "
                     "%" PRId64 ")",
                     transform->lengths[axis]);
        return BFFT_FAIL(BFFT_ERR_LAYOUT,
                         "%s spans [%" PRId64 ", %" PRId64 ") on axis %d, which %s [0, %" PRId64
                         ")%s",
                         bfft_brick_name_of(problem, side, index).text, lower, upper, axis,
                         lower > upper ? "runs backwards; the field spans" : "leaves the field's",
                         field.upper[axis], hint);
    }
    return BFFT_OK;
}

static bfft_status check_strides(bfft_problem *problem, bfft_side side, int index)
{
    const bfft_transform *transform = &problem->transform;
    bfft_brick *brick = &problem->operands[side].bricks.items[index].brick;
    bool in_place = transform->flags & BFFT_IN_PLACE;
    bool stated = false;
    for (int axis = 0; axis < transform->ndim; axis++)
        stated |= brick->stride[axis] != 0;

    if (!stated)
        bfft_brick_set_dense_with_ghosts(transform, side, brick, NULL);
    bfft_brick held = bfft_brick_with_ghosts(transform, side, brick);
    bfft_box box = bfft_brick_box(&held, transform->ndim);
    if (bfft_box_is_empty(&box))
        return BFFT_OK;
    if (!stated && in_place && bfft_transform_changes_type(transform) &&
        problem->operands[side].real)
        return BFFT_FAIL(BFFT_ERR_LAYOUT,
                         "%s is the real side of an in-place %s, so it must state its strides; "
                         "the usual row holds 2 (n/2 + 1) reals",
                         bfft_brick_name_of(problem, side, index).text,
                         bfft_kind_name(transform->kind));
    for (int axis = 0; axis < transform->ndim; axis++)
        if (bfft_box_extent(&box, axis) > 1 && brick->stride[axis] == 0)
            return BFFT_FAIL(BFFT_ERR_LAYOUT,
                             "%s has stride 0 on axis %d; strides are positive or negative, or all "
                             "0 for dense C order",
                             bfft_brick_name_of(problem, side, index).text, axis);
    if (bfft_brick_span(&held, transform->ndim) < 0)
        return BFFT_FAIL(BFFT_ERR_LAYOUT, "the strides of %s reach past %" PRId64 " elements",
                         bfft_brick_name_of(problem, side, index).text, 2 * BFFT_MAX_ELEMENTS);
    int axis = 0;
    if (side == BFFT_OUTPUT && !bfft_brick_strides_nest(&held, transform->ndim, &axis))
        return BFFT_FAIL(BFFT_ERR_LAYOUT,
                         "%s has stride %" PRId64 " on axis %d, which does not exceed what its "
                         "smaller strides reach, so elements may overlap%s",
                         bfft_brick_name_of(problem, side, index).text, brick->stride[axis], axis,
                         bfft_transform_ghost_axes(transform, side) ? "; ghosts count too" : "");
    return BFFT_OK;
}

typedef struct tiling {
    const bfft_problem *problem;
    bfft_side side;
} tiling;

static bfft_status check_part(void *context, const bfft_box *part, const int *members, int count)
{
    if (count == 1)
        return BFFT_OK;
    const tiling *t = context;
    char where[64 * BFFT_MAX_DIMS];
    int length = 0;
    for (int axis = 0; axis < t->problem->transform.ndim; axis++)
        length += snprintf(where + length, sizeof where - (size_t)length,
                           "%s[%" PRId64 ", %" PRId64 ") on axis %d", axis ? ", " : "",
                           part->lower[axis], part->upper[axis], axis);
    if (count == 0)
        return BFFT_FAIL(BFFT_ERR_LAYOUT,
                         "the %s bricks leave a gap: no brick of any rank covers %s",
                         bfft_side_name(t->side), where);
    return BFFT_FAIL(BFFT_ERR_LAYOUT, "%s and %s overlap in %s",
                     bfft_brick_name_of(t->problem, t->side, members[0]).text,
                     bfft_brick_name_of(t->problem, t->side, members[1]).text, where);
}

bfft_status bfft_bricks_check_added(bfft_problem *problem, bfft_side side, bfft_pool *pool)
{
    const bfft_brick_list *list = &problem->operands[side].bricks;
    if (problem->transform.layouts[side] != BFFT_LAYOUT_SAME)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the %s has both a set layout and added bricks, such as %s; use one or "
                         "the other",
                         bfft_side_name(side), bfft_brick_name_of(problem, side, 0).text);
    bool listed = problem->operands[side].listing.lists;
    bfft_box *boxes;
    BFFT_POOL_NEW(pool, boxes, list->count);
    for (int i = 0; i < list->count; i++) {
        if (!listed)
            BFFT_TRY(check_bounds(problem, side, i));
        BFFT_TRY(check_strides(problem, side, i));
        boxes[i] = bfft_brick_box(&list->items[i].brick, problem->transform.ndim);
    }
    bfft_box field = bfft_transform_side_box(&problem->transform, side);
    tiling t = {problem, side};
    return listed ? BFFT_OK : bfft_partition(&field, 0, boxes, list->count, check_part, &t);
}

static int count_on_rank(const bfft_problem *problem, bfft_side side, int rank)
{
    int count = 0;
    for (int i = 0; i < problem->operands[side].bricks.count; i++)
        count += rank_of(problem, side, i) == rank;
    return count;
}

bfft_status bfft_bricks_check_in_place(const bfft_problem *problem)
{
    const bfft_brick_list *in = &problem->operands[BFFT_INPUT].bricks,
                          *out = &problem->operands[BFFT_OUTPUT].bricks;
    for (int i = 0; i < in->count || i < out->count; i++) {
        int in_rank = i < in->count ? rank_of(problem, BFFT_INPUT, i) : problem->rank_count;
        int out_rank = i < out->count ? rank_of(problem, BFFT_OUTPUT, i) : problem->rank_count;
        if (in_rank != out_rank) {
            int rank = (int)bfft_min(in_rank, out_rank);
            return BFFT_FAIL(BFFT_ERR_LAYOUT,
                             "in place, input and output bricks come in pairs, but rank %d has %d "
                             "input and %d output bricks; add empty ones, or give a side that the "
                             "library lays out a device for each",
                             rank, count_on_rank(problem, BFFT_INPUT, rank),
                             count_on_rank(problem, BFFT_OUTPUT, rank));
        }
        if (in->items[i].place != out->items[i].place)
            return BFFT_FAIL(
                BFFT_ERR_LAYOUT,
                "in place, %s (on %s) and its output brick (on %s) must share a device",
                bfft_brick_name_of(problem, BFFT_INPUT, i).text,
                problem->places[in->items[i].place].name.text,
                problem->places[out->items[i].place].name.text);
    }
    return BFFT_OK;
}
