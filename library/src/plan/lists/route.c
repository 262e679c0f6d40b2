/* The sticks are transformed where their lists lie. One exchange then cuts the stick axis, and all
 * other axes follow in one stage, so only sticks ever travel. Towards a spectrum it is the same in
 * reverse, and a round trip goes both ways. Its other side keeps to this order even with bricks. */
#include "plan/lists/route.h"

#include "plan/lists/tables.h"

typedef struct finder {
    bfft_builder *b;
    const bfft_transform *transform;
    const bfft_sticks *const *sticks;
    const bfft_split *const *splits;
    bfft_list_axes axes;
    bfft_dims coupled;
    bfft_route *route;
} finder;

/* The step of axis `k` in the lists' order, next to the spectrum on that side. */
static bfft_step step_beside(const finder *f, bfft_side side, int k)
{
    bool round_trip = bfft_transform_is_round_trip(f->transform);
    return bfft_axis_step(
        f->transform, round_trip && side == BFFT_OUTPUT ? BFFT_MIDDLE : BFFT_INPUT,
        round_trip && side == BFFT_INPUT ? BFFT_MIDDLE : BFFT_OUTPUT, f->axes.axes[k]);
}

static bfft_box box_of(const finder *f, bfft_side side)
{
    return f->sticks[side] ? f->sticks[side]->shape.box
                           : bfft_transform_side_box(f->transform, side);
}

static bool has_whole(const bfft_split *split, const bfft_box *box, bfft_dims dims)
{
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        if ((dims & bfft_dim(d)) && !bfft_split_has_whole(split, d, box->upper[d]))
            return false;
    return true;
}

/* Starts a stage that takes `box` and has the `whole` dimensions uncut. It lies where that side
 * does, if it can. */
static bfft_status start_stage(const finder *f, bfft_side side, const bfft_split *split,
                               const bfft_box *box, bfft_dims whole, bfft_stage **stage)
{
    bfft_builder *b = f->b;
    bfft_split *chosen = &(*stage = &f->route->stages[f->route->count++])->split;
    bfft_box own = box_of(f, side);
    if (!split || !has_whole(split, &own, whole)) {
        /* With its batch whole in every cell, the transform can go in groups. */
        bfft_dims batches =
            (bfft_dim(f->transform->ndim) - 1) & ~bfft_transformed_axes(f->transform);
        return bfft_split_evenly(b, box, whole | bfft_dims_to_keep(b, box, whole, batches), chosen);
    }
    *chosen = *split;
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        if ((whole & bfft_dim(d)) && box->upper[d] != own.upper[d])
            BFFT_TRY(bfft_split_resize(b, chosen, d, box->upper[d], chosen));
    return BFFT_OK;
}

static bfft_status add_step(const finder *f, bfft_stage *stage, bfft_side side, int k,
                            bfft_box *box)
{
    bfft_step step = step_beside(f, side, k);
    if (k > 0 && f->sticks[side])
        BFFT_TRY(bfft_packing_make(f->b, f->sticks[side], k, &step.packings[side]));
    stage->steps[stage->step_count++] = step;
    *box = bfft_box_after(box, &step);
    return BFFT_OK;
}

static bfft_status start_stick_stage(const finder *f, bfft_side side, const bfft_box *box,
                                     bfft_stage **stage)
{
    bfft_dims whole = bfft_dim(f->axes.axes[0]) | (f->axes.count == 1 ? f->coupled : 0);
    return start_stage(f, side, f->sticks[side] ? &f->sticks[side]->split : f->splits[side], box,
                       whole, stage);
}

/* In a round trip, neither side lies in real space. */
static bfft_status start_plane_stage(const finder *f, const bfft_box *box, bfft_stage **stage)
{
    bfft_side side = f->sticks[BFFT_INPUT] ? BFFT_OUTPUT : BFFT_INPUT;
    bfft_dims whole = bfft_transformed_axes(f->transform) & ~bfft_dim(f->axes.axes[0]);
    return start_stage(f, side, bfft_transform_is_round_trip(f->transform) ? NULL : f->splits[side],
                       box, whole | f->coupled, stage);
}

static bfft_status add_way_from_spectrum(const finder *f, bfft_box *box, bfft_stage **stage)
{
    BFFT_TRY(start_stick_stage(f, BFFT_INPUT, box, stage));
    for (int k = 0; k < f->axes.count; k++) {
        if (k == 1)
            BFFT_TRY(start_plane_stage(f, box, stage));
        BFFT_TRY(add_step(f, *stage, BFFT_INPUT, k, box));
    }
    return BFFT_OK;
}

/* Adds the meeting, or else makes one step of the last one and its inverse. */
static bfft_status turn_round(const finder *f, bfft_stage *stage, bfft_box *box)
{
    if (f->coupled) {
        stage->steps[stage->step_count] = bfft_meeting_step(f->transform);
        *box = bfft_box_after(box, &stage->steps[stage->step_count++]);
    }
    BFFT_TRY(add_step(f, stage, BFFT_OUTPUT, f->axes.count - 1, box));
    if (f->coupled)
        return BFFT_OK;
    bfft_step *centre = &stage->steps[--stage->step_count - 1];
    centre->middle = BFFT_OP_MULTIPLY;
    centre->windows[BFFT_OUTPUT] = centre[1].windows[BFFT_OUTPUT];
    centre->packings[BFFT_OUTPUT] = centre[1].packings[BFFT_OUTPUT];
    return BFFT_OK;
}

bfft_status bfft_list_route_find(bfft_builder *b, const bfft_sticks *const *sticks,
                                 const bfft_split *const *splits, bfft_route *route)
{
    const bfft_transform *transform = &b->problem->transform;
    int coupled = bfft_transform_coupled_axis(transform);
    finder f = {b,
                transform,
                sticks,
                splits,
                sticks[sticks[BFFT_INPUT] == NULL]->axes,
                coupled < 0 ? 0 : bfft_dim(coupled),
                route};
    BFFT_TRY(bfft_route_start(b, route));
    bfft_box box = box_of(&f, BFFT_INPUT);
    bfft_stage *stage = NULL;
    int k = f.axes.count - 1;
    if (bfft_transform_is_backward(transform)) {
        BFFT_TRY(add_way_from_spectrum(&f, &box, &stage));
        if (!bfft_transform_is_round_trip(transform))
            return BFFT_OK;
        BFFT_TRY(turn_round(&f, stage, &box));
        k--;
    } else if (k > 0) {
        BFFT_TRY(start_plane_stage(&f, &box, &stage));
    }
    for (; k >= 0; k--) {
        if (k == 0)
            BFFT_TRY(start_stick_stage(&f, BFFT_OUTPUT, &box, &stage));
        BFFT_TRY(add_step(&f, stage, BFFT_OUTPUT, k, &box));
    }
    return BFFT_OK;
}
