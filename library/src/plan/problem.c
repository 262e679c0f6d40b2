#include "plan/problem.h"

#include "base/status.h"
#include "plan/bricks.h"

#include <stdio.h>

int bfft_transform_halved_axis(const bfft_transform *transform)
{
    if (transform->kind != BFFT_R2C && transform->kind != BFFT_C2R)
        return -1;
    int axis = transform->ndim - 1;
    while (axis >= 0 && transform->axes[axis] != BFFT_AXIS_DFT)
        axis--;
    return axis;
}

bool bfft_transform_side_is_real(const bfft_transform *transform, bfft_side side)
{
    return transform->kind == BFFT_R2R ||
           transform->kind == (side == BFFT_INPUT ? BFFT_R2C : BFFT_C2R);
}

bfft_box bfft_transform_side_box(const bfft_transform *transform, bfft_side side)
{
    bfft_box box = bfft_box_make(transform->ndim, NULL, transform->lengths);
    int halved = bfft_transform_halved_axis(transform);
    if (halved >= 0 && !bfft_transform_side_is_real(transform, side))
        box.upper[halved] = box.upper[halved] / 2 + 1;
    return box;
}

bool bfft_transform_has_callbacks(const bfft_transform *transform, bfft_side side)
{
    return transform->flags & (side == BFFT_INPUT ? BFFT_LOAD_CALLBACKS : BFFT_STORE_CALLBACKS);
}

bfft_status bfft_transform_check(const bfft_transform *transform)
{
    if ((transform->kind == BFFT_R2C || transform->kind == BFFT_C2R) &&
        bfft_transform_halved_axis(transform) < 0)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "%s needs a DFT axis, but none of the %d axes is one",
                         bfft_kind_name(transform->kind), transform->ndim);
    for (int axis = 0; axis < transform->ndim; axis++)
        if (transform->axes[axis] > BFFT_AXIS_BATCH)
            return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                             "axis %d is a cosine or sine transform, which this version lacks",
                             axis);
    return BFFT_OK;
}

const char *bfft_side_name(bfft_side side)
{
    return side == BFFT_INPUT ? "input" : "output";
}

const char *bfft_kind_name(bfft_kind kind)
{
    static const char *const names[] = {"C2C forward", "C2C backward", "R2C", "C2R", "R2R"};
    return names[kind];
}

bfft_device_name bfft_device_name_of(bfft_device device)
{
    bfft_device_name name = {"cpu"};
    if (device.backend != BFFT_CPU)
        snprintf(name.text, sizeof name.text, "%s:%d", device.backend == BFFT_CUDA ? "cuda" : "hip",
                 device.index);
    return name;
}

bfft_status bfft_problem_complete(bfft_problem *problem, bfft_pool *pool)
{
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++)
        if (problem->sides[side].count)
            BFFT_TRY(bfft_bricks_check_added(problem, side, pool));
    BFFT_TRY(bfft_layouts_apply(problem, pool));
    if (problem->transform.flags & BFFT_IN_PLACE)
        BFFT_TRY(bfft_bricks_check_in_place(problem));
    return BFFT_OK;
}
