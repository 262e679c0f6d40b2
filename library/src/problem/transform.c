#include "problem/transform.h"

#include "base/status.h"

#include <inttypes.h>
#include <stddef.h>

int bfft_transform_halved_axis(const bfft_transform *transform)
{
    if (transform->kind != BFFT_R2C && transform->kind != BFFT_C2R)
        return -1;
    if (transform->halved)
        return transform->halved - 1;
    int axis = transform->ndim - 1;
    while (axis >= 0 && transform->axes[axis] != BFFT_AXIS_DFT)
        axis--;
    return axis;
}

int bfft_transform_coupled_axis(const bfft_transform *transform)
{
    for (int axis = 0; axis < transform->ndim; axis++)
        if (transform->axes[axis] == BFFT_AXIS_COUPLED)
            return axis;
    return -1;
}

bfft_dims bfft_transformed_axes(const bfft_transform *transform)
{
    bfft_dims axes = 0;
    for (int axis = 0; axis < transform->ndim; axis++)
        if (transform->axes[axis] != BFFT_AXIS_BATCH && transform->axes[axis] != BFFT_AXIS_COUPLED)
            axes |= bfft_dim(axis);
    return axes;
}

bfft_dims bfft_transform_ghost_axes(const bfft_transform *transform, bfft_side side)
{
    bfft_dims axes = 0;
    for (int axis = 0; axis < transform->ndim && side != BFFT_MIDDLE; axis++)
        if (transform->ghosts[side][axis].before || transform->ghosts[side][axis].after)
            axes |= bfft_dim(axis);
    return axes;
}

bfft_dims bfft_transform_whole_axes(const bfft_transform *transform, bfft_side side)
{
    int coupled = bfft_transform_coupled_axis(transform);
    return transform->whole_axes[side] | (coupled >= 0 ? bfft_dim(coupled) : 0);
}

bool bfft_transform_side_is_spectrum(const bfft_transform *transform, bfft_side side)
{
    bfft_side far = bfft_transform_is_round_trip(transform) ? BFFT_MIDDLE : BFFT_OUTPUT;
    return (side == far) != bfft_transform_is_backward(transform);
}

bool bfft_transform_side_is_real(const bfft_transform *transform, bfft_side side)
{
    if (transform->kind == BFFT_R2C || transform->kind == BFFT_C2R)
        return !bfft_transform_side_is_spectrum(transform, side);
    return transform->kind == BFFT_R2R;
}

bool bfft_transform_changes_type(const bfft_transform *transform)
{
    return bfft_transform_side_is_real(transform, BFFT_INPUT) !=
           bfft_transform_side_is_real(transform, BFFT_OUTPUT);
}

static int64_t whole_extent(const bfft_transform *transform, bfft_side side, int axis)
{
    bool halved = axis == bfft_transform_halved_axis(transform) &&
                  bfft_transform_side_is_spectrum(transform, side);
    return halved ? transform->lengths[axis] / 2 + 1 : transform->lengths[axis];
}

bfft_window bfft_transform_window(const bfft_transform *transform, bfft_side side, int axis)
{
    int64_t extent = side == BFFT_MIDDLE ? 0 : transform->extents[side][axis];
    if (extent == whole_extent(transform, side, axis))
        return (bfft_window){0, 0};
    bool wraps = bfft_transform_side_is_spectrum(transform, side) &&
                 transform->axes[axis] == BFFT_AXIS_DFT &&
                 axis != bfft_transform_halved_axis(transform);
    return (bfft_window){extent, wraps ? extent / 2 : 0};
}

bfft_box bfft_transform_side_box(const bfft_transform *transform, bfft_side side)
{
    bfft_box box = bfft_box_make(transform->ndim, NULL, transform->lengths);
    for (int axis = 0; axis < transform->ndim; axis++) {
        int64_t count = bfft_transform_window(transform, side, axis).count;
        box.upper[axis] = count ? count : whole_extent(transform, side, axis);
    }
    return box;
}

static bfft_status check_ghosts(const bfft_transform *transform, bfft_side side)
{
    bfft_box field = bfft_transform_side_box(transform, side);
    for (int axis = 0; axis < transform->ndim; axis++) {
        const bfft_ghosts *ghosts = &transform->ghosts[side][axis];
        if (ghosts->before > field.upper[axis] || ghosts->after > field.upper[axis])
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "the %s has %" PRId64 " ghosts before and %" PRId64
                             " after on axis %d; neither may exceed its extent there, %" PRId64,
                             bfft_side_name(side), ghosts->before, ghosts->after, axis,
                             field.upper[axis]);
    }
    return BFFT_OK;
}

static bfft_status check_middle(const bfft_transform *transform)
{
    int coupled = bfft_transform_coupled_axis(transform);
    if (coupled >= 0 && !bfft_transform_is_round_trip(transform))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "axis %d is coupled, but the plan is no round trip; see "
                         "bfft_desc_set_convolution",
                         coupled);
    for (int axis = 0; axis < transform->ndim; axis++) {
        if (transform->axes[axis] == BFFT_AXIS_COUPLED && axis != coupled)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "axes %d and %d are both coupled; a plan has at most one such axis",
                             coupled, axis);
        if (!(transform->shared_axes & bfft_dim(axis)))
            continue;
        if (!bfft_transform_is_round_trip(transform))
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "axis %d shares a multiplier, but the plan is no round trip; see "
                             "bfft_desc_set_convolution",
                             axis);
        if (bfft_transformed_axes(transform) & bfft_dim(axis))
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "axis %d is transformed, so it cannot share a multiplier; only a "
                             "batch axis can",
                             axis);
    }
    return BFFT_OK;
}

static bfft_status check_side(const bfft_transform *transform, bfft_side side)
{
    if (transform->planar[side] && bfft_transform_side_is_real(transform, side))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the %s is real, so it cannot be planar",
                         bfft_side_name(side));
    for (int axis = 0; axis < transform->ndim; axis++) {
        int64_t extent = transform->extents[side][axis],
                whole = whole_extent(transform, side, axis);
        if (extent > whole)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "the %s has the extent %" PRId64 " on axis %d, which has only %" PRId64
                             " entries there",
                             bfft_side_name(side), extent, axis, whole);
        if (extent && extent < whole && transform->axes[axis] == BFFT_AXIS_BATCH)
            return BFFT_FAIL(
                BFFT_ERR_ARGUMENT,
                "axis %d is a batch, so the %s cannot have a smaller extent; shorten its length",
                axis, bfft_side_name(side));
    }
    return check_ghosts(transform, side);
}

bfft_status bfft_transform_check(const bfft_transform *transform)
{
    int halved = bfft_transform_halved_axis(transform);
    if ((transform->kind == BFFT_R2C || transform->kind == BFFT_C2R) && halved < 0)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "%s needs a DFT axis, but none of the %d axes is one",
                         bfft_kind_name(transform->kind), transform->ndim);
    if (halved >= 0 && transform->axes[halved] != BFFT_AXIS_DFT)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "axis %d is set as the halved one, but is no DFT axis",
                         halved);
    BFFT_TRY(check_middle(transform));
    BFFT_TRY(check_side(transform, BFFT_INPUT));
    return check_side(transform, BFFT_OUTPUT);
}

const char *bfft_side_name(bfft_side side)
{
    return side == BFFT_INPUT ? "input" : side == BFFT_OUTPUT ? "output" : "multiplier";
}

const char *bfft_kind_name(bfft_kind kind)
{
    static const char *const names[] = {"C2C forward", "C2C backward", "R2C", "C2R", "R2R"};
    return names[kind];
}
