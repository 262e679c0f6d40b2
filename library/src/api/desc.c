/* Entry points that describe a transform. What depends on several settings is checked when the plan
 * is made, where all ranks learn of it. */
#include "problem/desc.h"
#include "base/arithmetic.h"
#include "base/checks.h"
#include "device/registry.h"
#include "problem/lists.h"
#include "setup/options.h"
#include "setup/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ALL_FLAGS (2U * BFFT_USER_WORK - 1)

static bfft_status check_lengths(int ndim, const int64_t *lengths)
{
    if (ndim < 1 || ndim > BFFT_MAX_DIMS)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "ndim is %d; a field has 1 to %d axes", ndim,
                         BFFT_MAX_DIMS);
    for (int axis = 0; axis < ndim; axis++)
        if (lengths[axis] < 1)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "the length of axis %d is %" PRId64 "; it must be at least 1", axis,
                             lengths[axis]);
    int64_t elements = 1;
    for (int axis = 0; axis < ndim; axis++)
        if (lengths[axis] > BFFT_MAX_LENGTH ||
            !bfft_checked_multiply(elements, lengths[axis], &elements) ||
            elements > BFFT_MAX_ELEMENTS)
            return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                             "the length %" PRId64 " of axis %d passes the limits of %" PRId64
                             " points an axis and %" PRId64 " in all",
                             lengths[axis], axis, BFFT_MAX_LENGTH, BFFT_MAX_ELEMENTS);
    return BFFT_OK;
}

bfft_status bfft_desc_create(bfft_desc **desc, bfft_kind kind, bfft_precision precision, int ndim,
                             const int64_t *lengths)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE(lengths);
    BFFT_REQUIRE_ENUM(kind, bfft_kind, BFFT_C2C_FORWARD, BFFT_R2R);
    BFFT_REQUIRE_ENUM(precision, bfft_precision, BFFT_F32, BFFT_F64);
    BFFT_TRY(check_lengths(ndim, lengths));
    bfft_desc *created = calloc(1, sizeof *created);
    if (!created)
        return BFFT_OUT_OF_MEMORY();
    created->transform =
        (bfft_transform){.kind = kind, .precision = precision, .ndim = ndim, .scale = 1};
    for (int axis = 0; axis < ndim; axis++) {
        created->transform.lengths[axis] = lengths[axis];
        created->transform.axes[axis] = kind == BFFT_R2R ? BFFT_AXIS_BATCH : BFFT_AXIS_DFT;
    }
    *desc = created;
    return BFFT_OK;
}

static bfft_status copy_swapped_bricks(bfft_desc *desc, const bfft_plan *plan)
{
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        const bfft_operand *operand = &plan->problem.operands[side];
        const bfft_local_operand *local = &plan->graph.operands[side];
        bfft_side other = side == BFFT_INPUT ? BFFT_OUTPUT : BFFT_INPUT;
        for (const bfft_placed_brick *item = local->bricks;
             item && item < local->bricks + local->brick_count; item++)
            BFFT_TRY(operand->listing.lists
                         ? bfft_desc_add_list(desc, other,
                                              &operand->listing.lists[item - operand->bricks.items])
                         : bfft_desc_add_brick(desc, other, &item->brick));
    }
    return BFFT_OK;
}

static void invert(bfft_transform *inverse, const bfft_transform *transform)
{
    for (int axis = 0; axis < transform->ndim; axis++) {
        bfft_line line = bfft_transform_line(transform, axis);
        inverse->axes[axis] = bfft_line_kinds[bfft_line_facts(&line)->inverse].axis;
    }
    for (int side = 0; side < 2; side++) {
        memcpy(inverse->extents[side], transform->extents[!side], sizeof inverse->extents[side]);
        memcpy(inverse->ghosts[side], transform->ghosts[!side], sizeof inverse->ghosts[side]);
        inverse->formats[side] = transform->formats[!side];
        inverse->planar[side] = transform->planar[!side];
    }
    inverse->halved = transform->halved;
    inverse->exchange_format = transform->exchange_format;
}

bfft_status bfft_desc_create_inverse(bfft_desc **desc, const bfft_plan *plan)
{
    static const bfft_kind opposite[] = {BFFT_C2C_BACKWARD, BFFT_C2C_FORWARD, BFFT_C2R, BFFT_R2C,
                                         BFFT_R2R};
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE(plan);
    const bfft_transform *transform = &plan->problem.transform;
    if (transform->layouts[BFFT_OUTPUT] == BFFT_LAYOUT_REPLICATED)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the plan's output is replicated, which an input "
                                            "cannot be; describe the inverse yourself");
    if (transform->multiplier)
        return BFFT_FAIL(
            BFFT_ERR_ARGUMENT,
            "a round trip, such as a convolution, has no inverse; run it with another multiplier");
    bfft_desc *inverse;
    BFFT_TRY(bfft_desc_create(&inverse, opposite[transform->kind], transform->precision,
                              transform->ndim, transform->lengths));
    invert(&inverse->transform, transform);
    inverse->group = bfft_group_retain(plan->group);
    bfft_status status = bfft_options_copy(&inverse->options, &plan->options);
    if (status == BFFT_OK)
        status = copy_swapped_bricks(inverse, plan);
    for (int i = 0; i < plan->device_count && status == BFFT_OK; i++)
        if (plan->devices[i].users_comm)
            status =
                bfft_desc_add_comm(inverse, plan->devices[i].device, plan->devices[i].users_comm);
    if (status == BFFT_OK)
        *desc = inverse;
    else
        bfft_desc_destroy(inverse);
    return status;
}

static void clear_lists(bfft_desc *desc, bfft_side side)
{
    while (desc->list_count[side] > 0)
        free((void *)desc->lists[side][--desc->list_count[side]].indices);
}

void bfft_desc_destroy(bfft_desc *desc)
{
    if (!desc)
        return;
    bfft_group_release(desc->group);
    bfft_options_free(&desc->options);
    free(desc->comms);
    free(desc->devices);
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        clear_lists(desc, side);
        free(desc->lists[side]);
        free(desc->bricks[side]);
    }
    free(desc);
}

bfft_status bfft_desc_set_axis(bfft_desc *desc, int axis, bfft_axis kind)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_INDEX(axis, desc->transform.ndim, "axis");
    BFFT_REQUIRE_ENUM(kind, bfft_axis, BFFT_AXIS_DFT, BFFT_AXIS_COUPLED);
    if (kind == BFFT_AXIS_DFT && desc->transform.kind == BFFT_R2R)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "axis %d cannot be a DFT axis in R2R; use R2C or C2C",
                         axis);
    if (kind == BFFT_AXIS_DCT1 && desc->transform.lengths[axis] < 2)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "axis %d has length 1, and DCT-I needs at least 2",
                         axis);
    desc->transform.axes[axis] = kind;
    return BFFT_OK;
}

bfft_status bfft_desc_set_scale(bfft_desc *desc, double scale)
{
    BFFT_REQUIRE(desc);
    if (!isfinite(scale))
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the scale is %g; it must be finite", scale);
    desc->transform.scale = scale;
    return BFFT_OK;
}

bfft_status bfft_desc_set_flags(bfft_desc *desc, unsigned flags)
{
    BFFT_REQUIRE(desc);
    if (flags & ~ALL_FLAGS)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the flags 0x%x include unknown bits, 0x%x", flags,
                         flags & ~ALL_FLAGS);
    desc->transform.flags = flags;
    return BFFT_OK;
}

/* Makes room for one more brick or list. The capacity is the next power of two. */
static bfft_status grow_side(void **items, int count, size_t item_bytes)
{
    if (count == BFFT_MAX_BRICKS)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED, "a process can add at most %d bricks a side",
                         BFFT_MAX_BRICKS);
    if (count & (count - 1))
        return BFFT_OK;
    void *grown = realloc(*items, (count ? 2 * (size_t)count : 1) * item_bytes);
    if (!grown)
        return BFFT_OUT_OF_MEMORY();
    *items = grown;
    return BFFT_OK;
}

bfft_status bfft_desc_add_brick(bfft_desc *desc, bfft_side side, const bfft_brick *brick)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE(brick);
    BFFT_REQUIRE_SIDE(side);
    BFFT_TRY(bfft_device_check(brick->device));
    void *bricks = desc->bricks[side];
    BFFT_TRY(grow_side(&bricks, desc->brick_count[side], sizeof *brick));
    desc->bricks[side] = bricks;
    /* Entries past the last axis may be uninitialised. */
    bfft_brick *added = &desc->bricks[side][desc->brick_count[side]++];
    *added = (bfft_brick){.device = brick->device};
    for (int axis = 0; axis < desc->transform.ndim; axis++) {
        added->lower[axis] = brick->lower[axis];
        added->upper[axis] = brick->upper[axis];
        added->stride[axis] = brick->stride[axis];
    }
    return BFFT_OK;
}

static bfft_status check_list(const bfft_desc *desc, const bfft_list *list)
{
    if (list->count < 0 || list->count > BFFT_MAX_LISTED)
        return BFFT_FAIL(list->count < 0 ? BFFT_ERR_ARGUMENT : BFFT_ERR_UNSUPPORTED,
                         "the count of the list is %" PRId64 "; a list has 0 to %" PRId64 " modes",
                         list->count, BFFT_MAX_LISTED);
    if (list->width < 1 || list->width > desc->transform.ndim)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the width of the list is %d; it is the number of transformed axes, from "
                         "1 to %d",
                         list->width, desc->transform.ndim);
    if (list->count > 0 && !list->indices)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "the list has %" PRId64 " modes, but indices is NULL",
                         list->count);
    return bfft_device_check(list->device);
}

bfft_status bfft_desc_add_list(bfft_desc *desc, bfft_side side, const bfft_list *list)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE(list);
    BFFT_REQUIRE_SIDE(side);
    BFFT_TRY(check_list(desc, list));
    void *lists = desc->lists[side];
    BFFT_TRY(grow_side(&lists, desc->list_count[side], sizeof *list));
    desc->lists[side] = lists;
    size_t bytes = (size_t)(list->count * list->width) * sizeof *list->indices;
    int64_t *indices = NULL;
    if (bytes) {
        indices = malloc(bytes);
        if (!indices)
            return BFFT_OUT_OF_MEMORY();
        memcpy(indices, list->indices, bytes);
    }
    bfft_list *added = &desc->lists[side][desc->list_count[side]++];
    *added = (bfft_list){
        .count = list->count, .width = list->width, .indices = indices, .device = list->device};
    memcpy(added->stride, list->stride, (size_t)desc->transform.ndim * sizeof *list->stride);
    return BFFT_OK;
}

bfft_status bfft_desc_clear_bricks(bfft_desc *desc, bfft_side side)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_SIDE(side);
    desc->brick_count[side] = 0;
    clear_lists(desc, side);
    return BFFT_OK;
}

bfft_status bfft_desc_set_layout(bfft_desc *desc, bfft_side side, bfft_layout layout)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE_SIDE(side);
    BFFT_REQUIRE_ENUM(layout, bfft_layout, BFFT_LAYOUT_SAME, BFFT_LAYOUT_FASTEST_C_ORDER);
    if (layout == BFFT_LAYOUT_REPLICATED && side == BFFT_INPUT)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "BFFT_LAYOUT_REPLICATED is only for the output");
    desc->transform.layouts[side] = layout;
    memset(desc->transform.grids[side], 0, sizeof desc->transform.grids[side]);
    return BFFT_OK;
}

bfft_status bfft_desc_set_grid(bfft_desc *desc, bfft_side side, const int *parts)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE(parts);
    BFFT_REQUIRE_SIDE(side);
    for (int axis = 0; axis < desc->transform.ndim; axis++)
        if (parts[axis] < 1)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "the %s grid has %d parts on axis %d; it needs at least 1",
                             bfft_side_name(side), parts[axis], axis);
    desc->transform.layouts[side] = BFFT_LAYOUT_BLOCKS;
    memcpy(desc->transform.grids[side], parts, (size_t)desc->transform.ndim * sizeof *parts);
    return BFFT_OK;
}

bfft_status bfft_desc_set_devices(bfft_desc *desc, int count, const bfft_device *devices)
{
    BFFT_REQUIRE(desc);
    if (count < 1 || count > BFFT_MAX_DEVICES)
        return BFFT_FAIL(count < 1 ? BFFT_ERR_ARGUMENT : BFFT_ERR_UNSUPPORTED,
                         "the count of devices is %d; a process has 1 to %d", count,
                         BFFT_MAX_DEVICES);
    BFFT_REQUIRE(devices);
    for (int i = 0; i < count; i++)
        BFFT_TRY(bfft_device_check(devices[i]));
    bfft_device *copy = malloc((size_t)count * sizeof *copy);
    if (!copy)
        return BFFT_OUT_OF_MEMORY();
    memcpy(copy, devices, (size_t)count * sizeof *copy);
    free(desc->devices);
    desc->devices = copy;
    desc->device_count = count;
    return BFFT_OK;
}

bfft_status bfft_desc_set_option(bfft_desc *desc, const char *name, const char *value)
{
    BFFT_REQUIRE(desc);
    BFFT_REQUIRE(name);
    BFFT_REQUIRE(value);
    return bfft_options_set(&desc->options, name, value);
}

void bfft_internal_desc_set_group(bfft_desc *desc, bfft_group *group)
{
    bfft_group_release(desc->group);
    desc->group = group;
}
