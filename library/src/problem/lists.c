/* Checking lists of modes, and boiling them down to runs. Two runs that overlap show a mode that is
 * listed twice, so every rank finds the same one. */
#include "problem/lists.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "problem/bricks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bfft_status bfft_lists_check_side(const bfft_transform *transform, bfft_side side)
{
    const char *name = bfft_side_name(side);
    bfft_dims transformed = bfft_transformed_axes(transform);
    if (!transformed || !bfft_transform_side_is_spectrum(transform, side) ||
        bfft_transform_side_is_real(transform, side))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the %s of this %s%s is no complex spectrum, so it cannot have lists",
                         name, bfft_kind_name(transform->kind),
                         bfft_transform_is_round_trip(transform) ? " round trip" : "");
    if (bfft_transform_ghost_axes(transform, side))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the %s has lists, so it cannot have ghosts", name);
    for (int axis = 0; axis < transform->ndim; axis++) {
        if (!(transformed & bfft_dim(axis)))
            continue;
        if (bfft_transform_window(transform, side, axis).count)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "the %s has lists, so it cannot have a smaller extent on the "
                             "transformed axis %d",
                             name, axis);
        if (transform->lengths[axis] > BFFT_MAX_LISTED)
            return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                             "the %s has lists, so the length of axis %d cannot exceed %" PRId64,
                             name, axis, BFFT_MAX_LISTED);
    }
    return BFFT_OK;
}

bfft_status bfft_list_brick(const bfft_transform *transform, bfft_side side, const bfft_list *list,
                            bfft_brick *brick)
{
    BFFT_TRY(bfft_lists_check_side(transform, side));
    bfft_dims transformed = bfft_transformed_axes(transform);
    if (list->width != __builtin_popcount(transformed))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "a list of the %s has the width %d, but the plan has %d transformed axes",
                         bfft_side_name(side), list->width, __builtin_popcount(transformed));
    bfft_box field = bfft_transform_side_box(transform, side);
    *brick = (bfft_brick){.device = list->device};
    for (int axis = 0; axis < transform->ndim; axis++) {
        brick->upper[axis] = transformed & bfft_dim(axis) ? 1 : field.upper[axis];
        brick->stride[axis] = list->stride[axis];
    }
    brick->upper[bfft_list_brick_axis(transform)] = list->count;
    return BFFT_OK;
}

int bfft_list_brick_axis(const bfft_transform *transform)
{
    return (int)(8 * sizeof(bfft_dims)) - 1 - __builtin_clz(bfft_transformed_axes(transform));
}

bfft_list_axes bfft_list_axes_of(const bfft_transform *transform, bfft_side side, int stick_axis)
{
    bfft_dims transformed = bfft_transformed_axes(transform);
    int halved = bfft_transform_halved_axis(transform);
    bfft_list_axes order = {.count = 1, .axes = {stick_axis}};
    for (int axis = 0; axis < transform->ndim; axis++)
        if ((transformed & bfft_dim(axis)) && axis != stick_axis && axis != halved)
            order.axes[order.count++] = axis;
    if (halved >= 0 && halved != stick_axis)
        order.axes[order.count++] = halved;
    bfft_box field = bfft_transform_side_box(transform, side);
    for (int i = 0; i < order.count; i++) {
        order.extents[i] = field.upper[order.axes[i]];
        order.columns[i] = __builtin_popcount(transformed & (bfft_dim(order.axes[i]) - 1));
    }
    return order;
}

int64_t bfft_list_key(const bfft_list_axes *axes, const bfft_list *list, int64_t index)
{
    const int64_t *mode = list->indices + index * list->width;
    int64_t key = 0;
    for (int i = axes->count - 1; i >= 0; i--) {
        int64_t entry = mode[axes->columns[i]];
        key = key * axes->extents[i] + (entry < 0 ? entry + axes->extents[i] : entry);
    }
    return key;
}

static bfft_status check_indices(const bfft_problem *problem, bfft_side side, int number)
{
    const bfft_transform *transform = &problem->transform;
    const bfft_list *list = &problem->operands[side].listing.lists[number];
    bfft_box field = bfft_transform_side_box(transform, side);
    int halved = bfft_transform_halved_axis(transform);
    for (int axis = 0, column = 0; axis < transform->ndim; axis++) {
        if (!(bfft_transformed_axes(transform) & bfft_dim(axis)))
            continue;
        int64_t extent = field.upper[axis],
                least =
                    transform->axes[axis] == BFFT_AXIS_DFT && axis != halved ? -(extent / 2) : 0;
        for (int64_t i = 0; i < list->count; i++) {
            int64_t entry = list->indices[i * list->width + column];
            if (entry < least || entry >= extent)
                return BFFT_FAIL(BFFT_ERR_LAYOUT,
                                 "mode %" PRId64 " of %s is outside the field: it has %" PRId64
                                 " on %saxis %d, where indices are from %" PRId64 " to %" PRId64,
                                 i, bfft_brick_name_of(problem, side, number).text, entry,
                                 axis == halved ? "the halved " : "", axis, least, extent - 1);
        }
        column++;
    }
    return BFFT_OK;
}

int bfft_compare_keys(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Adds the runs of one list to `listing`. Without a pool, it only counts them. */
static bfft_status add_sorted_runs(bfft_listing *listing, const int64_t *keys, int64_t count,
                                   int64_t length, int number, bfft_pool *pool)
{
    for (int64_t i = 0, end; i < count; i = end) {
        int64_t stick = keys[i] / length, begin = keys[i] % length;
        for (end = i + 1; end < count && end - i < length - begin; end++)
            if (keys[end] != keys[end - 1] + 1)
                break;
        if (pool)
            BFFT_POOL_APPEND(pool, listing->runs, listing->run_count,
                             ((bfft_run){stick, begin, begin + end - i, number}));
        else
            listing->run_count++;
    }
    return BFFT_OK;
}

static bfft_status add_runs(bfft_listing *listing, const bfft_list_axes *axes, bfft_pool *pool,
                            int list_count)
{
    for (int number = 0; number < list_count; number++) {
        const bfft_list *list = &listing->lists[number];
        if (list->count == 0)
            continue;
        int64_t *keys = malloc((size_t)list->count * sizeof *keys);
        if (!keys)
            return BFFT_OUT_OF_MEMORY();
        for (int64_t i = 0; i < list->count; i++)
            keys[i] = bfft_list_key(axes, list, i);
        qsort(keys, (size_t)list->count, sizeof *keys, bfft_compare_keys);
        bfft_status status =
            add_sorted_runs(listing, keys, list->count, axes->extents[0], number, pool);
        free(keys);
        BFFT_TRY(status);
    }
    return BFFT_OK;
}

/* A halved axis is transformed last, so it has the sticks only if there is no other. */
static bfft_dims possible_stick_axes(const bfft_transform *transform)
{
    int halved = bfft_transform_halved_axis(transform);
    bfft_dims all = bfft_transformed_axes(transform),
              others = halved < 0 ? all : all & ~bfft_dim(halved);
    return others ? others : all;
}

bfft_status bfft_lists_count_runs(const bfft_problem *problem, int64_t counts[BFFT_MAX_DIMS])
{
    const bfft_transform *transform = &problem->transform;
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        const bfft_operand *operand = &problem->operands[side];
        if (!operand->listing.lists)
            continue;
        for (int i = 0; i < operand->bricks.count; i++)
            BFFT_TRY(check_indices(problem, side, i));
        for (int axis = 0; axis < transform->ndim; axis++) {
            if (!(possible_stick_axes(transform) & bfft_dim(axis)))
                continue;
            bfft_list_axes axes = bfft_list_axes_of(transform, side, axis);
            bfft_listing tally = {.lists = operand->listing.lists};
            BFFT_TRY(add_runs(&tally, &axes, NULL, operand->bricks.count));
            counts[axis] += tally.run_count;
        }
    }
    return BFFT_OK;
}

/* The fewest runs tell along which axis the user has kept lines together. */
bfft_status bfft_lists_find_runs(bfft_problem *problem, const int64_t counts[BFFT_MAX_DIMS],
                                 bfft_pool *pool)
{
    const bfft_transform *transform = &problem->transform;
    int best = -1;
    for (int axis = 0; axis < transform->ndim; axis++)
        if ((possible_stick_axes(transform) & bfft_dim(axis)) &&
            (best < 0 || counts[axis] < counts[best]))
            best = axis;
    problem->stick_axis = best;
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        bfft_operand *operand = &problem->operands[side];
        if (!operand->listing.lists)
            continue;
        bfft_list_axes axes = bfft_list_axes_of(transform, side, best);
        BFFT_TRY(add_runs(&operand->listing, &axes, pool, operand->bricks.count));
    }
    return BFFT_OK;
}

static int compare_runs(const void *left, const void *right)
{
    const bfft_run *a = left, *b = right;
    if (a->stick != b->stick)
        return bfft_compare_keys(&a->stick, &b->stick);
    return a->begin != b->begin ? bfft_compare_keys(&a->begin, &b->begin)
                                : bfft_compare_keys(&a->brick, &b->brick);
}

static bfft_status refuse_twice(const bfft_problem *problem, bfft_side side, const bfft_run *first,
                                const bfft_run *second)
{
    bfft_list_axes axes = bfft_list_axes_of(&problem->transform, side, problem->stick_axis);
    int64_t mode[BFFT_MAX_DIMS] = {0}, key = second->stick * axes.extents[0] + second->begin;
    for (int i = 0; i < axes.count; key /= axes.extents[i++])
        mode[axes.columns[i]] = key % axes.extents[i];
    char text[24 * BFFT_MAX_DIMS] = "";
    for (int i = 0, length = 0; i < axes.count; i++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%s%" PRId64, i ? ", " : "",
                           mode[i]);
    bool in_one = first->brick == second->brick;
    int lower = (int)bfft_min(first->brick, second->brick),
        upper = (int)bfft_max(first->brick, second->brick);
    return BFFT_FAIL(BFFT_ERR_LAYOUT,
                     "the mode (%s) is listed twice, in %s%s%s; on a DFT axis of n points, i and "
                     "i - n are the same",
                     text, bfft_brick_name_of(problem, side, lower).text, in_one ? "" : " and in ",
                     in_one ? "" : bfft_brick_name_of(problem, side, upper).text);
}

bfft_status bfft_lists_check(bfft_problem *problem, bfft_side side)
{
    bfft_listing *listing = &problem->operands[side].listing;
    if (listing->run_count == 0)
        return BFFT_FAIL(BFFT_ERR_LAYOUT, "all lists of the %s are empty; list at least one mode",
                         bfft_side_name(side));
    qsort(listing->runs, (size_t)listing->run_count, sizeof *listing->runs, compare_runs);
    for (const bfft_run *run = listing->runs + 1; run < listing->runs + listing->run_count; run++)
        if (run->stick == run[-1].stick && run->begin < run[-1].end)
            return refuse_twice(problem, side, run - 1, run);
    return BFFT_OK;
}

const bfft_run *bfft_listing_find(const bfft_listing *listing, const bfft_list_axes *axes,
                                  int64_t key)
{
    int64_t stick = key / axes->extents[0], position = key % axes->extents[0];
    int64_t low = 0, high = listing->run_count;
    while (low < high) {
        const bfft_run *run = &listing->runs[low + (high - low) / 2];
        if (run->stick < stick || (run->stick == stick && run->end <= position))
            low = run - listing->runs + 1;
        else if (run->stick > stick || run->begin > position)
            high = run - listing->runs;
        else
            return run;
    }
    return NULL;
}
