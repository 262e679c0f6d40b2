/* Links add an input's ghosts to their owners, and copy an output's from them.
 *
 * If the first stage runs where the input lies, the link into it would be an exchange for the sake
 * of ghosts alone. But a transform is linear. So that stage transforms the ghosts' lines as well,
 * as further cells, and they join their owners in the exchange that follows it anyway. The last
 * stage does the same in reverse. */
#include "plan/ghosts.h"

#include <string.h>

/* Entries [lower, upper) of an axis, which the brick holds from its index `held` on. */
typedef struct stretch {
    int64_t lower, upper, held;
} stretch;

/* The first is the brick's own. The ghosts on either side of it may wrap part of the way. */
typedef struct stretches {
    int count;
    stretch items[5];
} stretches;

static void add_ghost_stretches(stretches *list, int64_t begin, int64_t end, int64_t extent,
                                bool wraps)
{
    for (int64_t shift = -extent; shift <= extent; shift += extent) {
        int64_t lower = bfft_max(begin, shift), upper = bfft_min(end, shift + extent);
        if (lower < upper && (wraps || shift == 0))
            list->items[list->count++] = (stretch){lower - shift, upper - shift, lower};
    }
}

static stretches find_stretches(const bfft_box *own, int axis, int64_t extent,
                                const bfft_ghosts *ghosts)
{
    int64_t lower = own->lower[axis], upper = own->upper[axis];
    stretches list = {1, {{lower, upper, lower}}};
    add_ghost_stretches(&list, lower - ghosts->before, lower, extent, ghosts->wraps);
    add_ghost_stretches(&list, upper, upper + ghosts->after, extent, ghosts->wraps);
    return list;
}

/* Steps to the next choice of a stretch on each of `axes`. It is false after the last. */
static bool next_choice(int *choice, const stretches *by_axis, bfft_dims axes)
{
    for (int axis = BFFT_MAX_DIMS - 1; axis >= 0; axis--) {
        if (!(axes & bfft_dim(axis)))
            continue;
        if (++choice[axis] < by_axis[axis].count)
            return true;
        choice[axis] = 0;
    }
    return false;
}

static bfft_piece chosen_piece(const bfft_piece *own, const stretches *by_axis, const int *choice,
                               int ndim)
{
    bfft_piece piece = *own;
    for (int axis = 0; axis < ndim; axis++) {
        const stretch *part = &by_axis[axis].items[choice[axis]];
        piece.offset += (part->held - own->box.lower[axis]) * own->stride[axis];
        piece.index_at[axis] = part->held;
        piece.box = bfft_box_with_range(&piece.box, axis, part->lower, part->upper);
    }
    return piece;
}

typedef struct ghost_parts {
    bfft_side side;
    bfft_dims carried; /* the axes whose ghosts the stage transforms */
    int layer_count;
    bfft_pieces pieces;
    bfft_split cells;
} ghost_parts;

/* Each layer's first piece is followed by the ghosts that lie within it. */
static bfft_status add_brick(bfft_builder *b, ghost_parts *h, const bfft_shape *shape,
                             const bfft_piece *own, const bfft_cell *cell)
{
    const bfft_transform *transform = &b->problem->transform;
    bfft_dims folded = bfft_transform_ghost_axes(transform, h->side) & ~h->carried;
    stretches by_axis[BFFT_MAX_DIMS] = {0};
    for (int axis = 0; axis < shape->ndim; axis++)
        by_axis[axis] = find_stretches(&own->box, axis, shape->box.upper[axis],
                                       &transform->ghosts[h->side][axis]);
    int choice[BFFT_MAX_DIMS] = {0};
    for (int layer = 0;; layer = ++h->layer_count) {
        bfft_piece piece = chosen_piece(own, by_axis, choice, shape->ndim);
        if (cell) {
            bfft_cell carrier = {.box = cell->box, .place = cell->place, .role = {.layer = layer}};
            for (int axis = 0; axis < shape->ndim; axis++)
                if (h->carried & bfft_dim(axis))
                    carrier.box = bfft_box_with_range(&carrier.box, axis, piece.box.lower[axis],
                                                      piece.box.upper[axis]);
            BFFT_POOL_APPEND(b->scratch, h->cells.cells, h->cells.count, carrier);
        }
        piece.role = (bfft_role){layer, false};
        BFFT_TRY(bfft_pieces_add(b, &h->pieces, &piece));
        while (next_choice(choice, by_axis, folded)) {
            piece = chosen_piece(own, by_axis, choice, shape->ndim);
            piece.role = (bfft_role){layer, true};
            BFFT_TRY(bfft_pieces_add(b, &h->pieces, &piece));
        }
        if (!next_choice(choice, by_axis, h->carried))
            return BFFT_OK;
    }
}

/* Gives the ghosts a link of their own, with a copy on the split of their bricks. */
static void add_copy_stage(bfft_route *route, bfft_side side, const bfft_split *split)
{
    if (side == BFFT_INPUT)
        memmove(route->stages + 1, route->stages, (size_t)route->count * sizeof *route->stages);
    route->stages[side == BFFT_INPUT ? 0 : route->count] =
        (bfft_stage){.split = *split, .step_count = 1, .steps = {bfft_copy_step()}};
    route->count++;
}

/* A link between many cells and many others bundles them, which it cannot do with ghosts. */
static bfft_status need_bundles(bfft_builder *b, const bfft_split *first, const bfft_split *second,
                                bool *needed)
{
    int most[2];
    BFFT_TRY(bfft_split_most_cells(b, first, &most[0]));
    BFFT_TRY(bfft_split_most_cells(b, second, &most[1]));
    *needed = bfft_min(most[0], most[1]) >= BFFT_CELLS_FOR_BUNDLING;
    return BFFT_OK;
}

/* Finds the stage that can take the ghosts' lines along, if there is one. The middle of a round
 * trip need not be linear, so its stage cannot. */
static bfft_status find_carrier(bfft_builder *b, bfft_route *route, bfft_side side,
                                const bfft_split *own, bfft_stage **carrier)
{
    bfft_stage *stage = &route->stages[side == BFFT_INPUT ? 0 : route->count - 1];
    bfft_split split = stage->split;
    if (side == BFFT_OUTPUT && !stage->spread)
        BFFT_TRY(bfft_stage_exit_split(b, stage, &split));
    bool bundles;
    /* A spread line has no link at all, since it works between stored fields. */
    if (stage->spread || !bfft_split_equal(&split, own)) {
        BFFT_TRY(need_bundles(b, &split, own, &bundles));
        if (stage->spread || bundles)
            add_copy_stage(route, side, own);
        return BFFT_OK;
    }
    if (route->count == 1)
        return BFFT_OK;
    const bfft_stage *beside = side == BFFT_INPUT ? stage + 1 : stage - 1;
    for (int i = 0; i < stage->step_count; i++)
        if (bfft_step_is_round_trip(&stage->steps[i]))
            return BFFT_OK;
    BFFT_TRY(need_bundles(b, &beside->split, own, &bundles));
    if (!beside->spread && !bundles)
        *carrier = stage;
    return BFFT_OK;
}

bfft_status bfft_ghosts_add(bfft_builder *b, bfft_side side, bfft_field *field, bfft_route *route)
{
    bfft_dims axes = bfft_transform_ghost_axes(&b->problem->transform, side);
    if (!axes)
        return BFFT_OK;
    bfft_split own;
    bfft_stage *carrier = NULL;
    BFFT_TRY(bfft_field_split(b, field, &own));
    if (route)
        BFFT_TRY(find_carrier(b, route, side, &own, &carrier));
    ghost_parts h = {.side = side};
    for (int axis = 0; carrier && axis < field->shape.ndim; axis++)
        if (!bfft_split_has_whole(&own, axis, field->shape.box.upper[axis]))
            h.carried |= axes & bfft_dim(axis);
    for (int i = 0; i < own.count; i++)
        BFFT_TRY(add_brick(b, &h, &field->shape, &field->pieces.items[i],
                           carrier ? &carrier->split.cells[i] : NULL));
    field->pieces = h.pieces;
    if (!carrier || !h.carried)
        return BFFT_OK;
    carrier->split = h.cells;
    return bfft_choice_add(b,
                           "the %s's ghosts are transformed too, so they need no exchange of "
                           "their own",
                           bfft_side_name(side));
}
