/* Finding the route. Each change of split costs an exchange, so the axes that are whole where the
 * input or the output lies are transformed there. The rest go into stages in the middle. That
 * search is greedy: each stage takes as many axes as can be whole while every active place has
 * work. */
#include "plan/route/route.h"

#include <string.h>

typedef struct search {
    bfft_step steps[BFFT_MAX_DIMS]; /* by axis */
    bfft_dims todo;
    bfft_dims first, last; /* the axis, if any, that goes before all other DFTs, or after them */
    bfft_dims trig;        /* the axes that may go anywhere */
    bfft_dims kept;        /* those that stages in the middle keep whole if they can */
    bfft_box box;          /* of the field so far */
    bool ends_on_rows;     /* the last axis goes last, if one stage has all */
    bool returns;          /* it is the second half of a round trip */
    bfft_route *route;
} search;

/* Either end of the search may be the middle of a round trip. */
static search search_start(const bfft_transform *transform, bfft_side start, bfft_side end,
                           bfft_dims kept, bfft_route *route)
{
    search s = {.kept = kept,
                .box = bfft_transform_side_box(transform, start),
                .returns = start == BFFT_MIDDLE,
                .route = route};
    int coupled = bfft_transform_coupled_axis(transform);
    if (coupled >= 0) {
        s.kept |= bfft_dim(coupled);
        s.box.upper[coupled] =
            bfft_transform_side_box(transform, s.returns ? end : start).upper[coupled];
    }
    for (int axis = 0; axis < transform->ndim; axis++) {
        if (!(bfft_transformed_axes(transform) & bfft_dim(axis)))
            continue;
        s.steps[axis] = bfft_axis_step(transform, start, end, axis);
        bfft_line line = s.steps[axis].line;
        bfft_line_kind kind = s.steps[axis].line.kind;
        s.first |= kind == BFFT_LINE_R2C ? bfft_dim(axis) : 0;
        s.last |= kind == BFFT_LINE_C2R ? bfft_dim(axis) : 0;
        s.trig |= bfft_line_is_trig(&line) ? bfft_dim(axis) : 0;
        /* A round trip needs at least one step, as its centre. */
        if (line.length > 1 || bfft_transform_is_round_trip(transform))
            s.todo |= bfft_dim(axis);
    }
    s.todo |= s.first | s.last | s.trig;
    return s;
}

/* Of the `able` axes, those that can be done now if `first` must lead the DFTs in `todo` and `last`
 * end them. */
static bfft_dims in_order(const search *s, bfft_dims able, bfft_dims todo, bfft_dims first,
                          bfft_dims last)
{
    able &= todo;
    if (todo & first & ~able)
        return able & s->trig;
    return todo & ~able & ~s->trig ? able & ~last : able;
}

static bfft_dims whole_axes(const search *s, const bfft_split *split, bfft_side side)
{
    bfft_dims whole = 0;
    for (int axis = 0; axis < BFFT_MAX_DIMS; axis++)
        if ((s->todo & bfft_dim(axis)) &&
            bfft_split_has_whole(split, axis, bfft_step_extent(&s->steps[axis], side)))
            whole |= bfft_dim(axis);
    return whole;
}

static void add_step(search *s, bfft_stage *stage, int axis)
{
    stage->steps[stage->step_count++] = s->steps[axis];
    s->box.upper[axis] = bfft_step_extent(&s->steps[axis], BFFT_OUTPUT);
    s->todo &= ~bfft_dim(axis);
}

/* Exchanges tend to cut slow axes. So those go last in the first stage and first in the others,
 * where their passes store into the blocks or load from them. */
static void add_stage(search *s, const bfft_split *split, bfft_dims axes, bool spread)
{
    bool slowest_first =
        s->route->count > 0 || (axes & s->last) || (s->ends_on_rows && axes == s->todo);
    bfft_stage *stage = &s->route->stages[s->route->count++];
    *stage = (bfft_stage){.split = *split, .spread = spread};
    const bfft_dims groups[] = {axes & s->first, axes & ~s->first & ~s->last, axes & s->last};
    for (int g = 0; g < BFFT_COUNT_OF(groups); g++) {
        for (int i = 0; i < BFFT_MAX_DIMS; i++) {
            int axis = slowest_first ? i : BFFT_MAX_DIMS - 1 - i;
            if (groups[g] & bfft_dim(axis))
                add_step(s, stage, axis);
        }
    }
}

/* Adds a stage for as many of the `wanted` axes as can be whole while every active place has work.
 */
static bfft_status add_middle_stage(bfft_builder *b, search *s, bfft_dims wanted,
                                    bfft_split *current)
{
    bfft_dims lead = wanted & s->first ? s->first : wanted & ~s->last ? wanted & ~s->last : wanted;
    int axis = BFFT_MAX_DIMS - 1;
    while (!(lead & bfft_dim(axis)))
        axis--;
    bfft_dims axes = bfft_dim(axis);
    bfft_split split;
    if (bfft_line_must_spread(b, &s->box, &s->steps[axis].line)) {
        BFFT_TRY(bfft_split_evenly(b, &s->box, 0, &split));
        add_stage(s, &split, axes, true);
        return bfft_split_evenly(b, &s->box, 0, current);
    }
    bfft_dims kept = bfft_dims_to_keep(b, &s->box, axes, s->kept);
    if (b->request->pencils)
        wanted = axes;
    for (axis = BFFT_MAX_DIMS - 1; axis >= 0; axis--)
        if ((wanted & ~s->last & bfft_dim(axis)) &&
            bfft_feeds_all_places(b, &s->box, axes | kept | bfft_dim(axis)))
            axes |= bfft_dim(axis);
    if ((axes | s->last) == wanted && bfft_feeds_all_places(b, &s->box, wanted | kept))
        axes = wanted;
    BFFT_TRY(bfft_split_after(b, current, &s->box, axes | kept, s->todo & ~axes, &split));
    add_stage(s, &split, axes, false);
    return bfft_stage_exit_split(b, &s->route->stages[s->route->count - 1], current);
}

/* Chooses the axes that are transformed where the input lies, and where the output lies. */
static bfft_status choose_ends(bfft_builder *b, const search *s, const bfft_split *from,
                               const bfft_split *to, bfft_dims *head, bfft_dims *tail)
{
    bfft_dims at_input = whole_axes(s, from, BFFT_INPUT);
    bfft_dims at_output = to ? whole_axes(s, to, BFFT_OUTPUT) : 0;
    int64_t from_load = 0, to_load = 0;
    if (to) {
        BFFT_TRY(bfft_split_load(b, from, &from_load));
        BFFT_TRY(bfft_split_load(b, to, &to_load));
    }
    /* A real side has up to twice the elements of a complex one, so only more is imbalance.
     * A round trip ends as it began, with all that it can do where the user's data lies. */
    if (s->returns || from_load > 3 * to_load) {
        *tail = in_order(s, at_output, s->todo, s->last, s->first);
        *head = in_order(s, at_input, s->todo & ~*tail, s->first, s->last);
        return BFFT_OK;
    }
    *head = in_order(s, at_input, s->todo, s->first, s->last);
    *tail = in_order(s, at_output, s->todo & ~*head, s->last, s->first);

    /* A last stage would need all its blocks at once, but a copy takes them as they come. */
    if (b->request->low_memory) {
        *tail = (*head | *tail) == s->todo ? *tail : 0;
        return BFFT_OK;
    }
    /* Where two axes cannot share a pass anyway, one of them replaces the copy into the output. */
    bfft_dims movable = *head & at_output & ~s->first;
    bool ends_with_copy = *head != s->todo && !*tail, has_several = *head & (*head - 1);
    if (ends_with_copy && movable && has_several && !s->last &&
        !bfft_rules_of(b, b->active_places[0])->prefers_planes) {
        *tail = bfft_dim(__builtin_ctz(movable));
        *head &= ~*tail;
    }
    return BFFT_OK;
}

static bfft_status add_stages(bfft_builder *b, search *s, const bfft_split *from,
                              const bfft_split *to)
{
    bfft_dims head, tail;
    bfft_split current = *from;
    BFFT_TRY(choose_ends(b, s, from, to, &head, &tail));
    if (head) {
        add_stage(s, from, head, false);
        BFFT_TRY(bfft_stage_exit_split(b, &s->route->stages[s->route->count - 1], &current));
    }
    while (s->todo & ~tail)
        BFFT_TRY(add_middle_stage(b, s, s->todo & ~tail, &current));
    if (!tail || !to)
        return BFFT_OK;
    current = *to;
    for (int axis = 0; axis < BFFT_MAX_DIMS; axis++)
        if ((tail & bfft_dim(axis)) &&
            bfft_step_extent(&s->steps[axis], BFFT_OUTPUT) != s->box.upper[axis])
            BFFT_TRY(bfft_split_resize(b, &current, axis, s->box.upper[axis], &current));
    add_stage(s, &current, tail, false);
    return BFFT_OK;
}

/* The meeting joins the last stage if the coupled axis is whole there, and else gets its own. */
static bfft_status add_meeting(bfft_builder *b, const search *s, const bfft_split *from)
{
    bfft_step meeting = bfft_meeting_step(&b->problem->transform);
    bfft_route *route = s->route;
    bool is_first = route->count == 0;
    bfft_stage *last = route->stages + route->count - !is_first;
    bfft_split split = *from;
    if (!is_first)
        BFFT_TRY(last->spread ? bfft_split_evenly(b, &s->box, 0, &split)
                              : bfft_stage_exit_split(b, last, &split));
    bool is_whole = bfft_split_has_whole(&split, meeting.line.dim, meeting.entries[BFFT_INPUT]);
    if (is_first || last->spread || !is_whole) {
        bfft_dims coupled = bfft_dim(meeting.line.dim);
        last = &route->stages[route->count++];
        *last = (bfft_stage){.split = split};
        if (!is_whole)
            BFFT_TRY(bfft_split_after(b, &split, &s->box,
                                      coupled | bfft_dims_to_keep(b, &s->box, coupled, s->kept), 0,
                                      &last->split));
    }
    last->steps[last->step_count++] = meeting;
    return BFFT_OK;
}

/* The last step so far becomes the centre of the round trip. If that is a meeting, the step before
 * it is undone next, so that all three can share a pass. */
static void turn_round(search *s, bfft_stage *middle)
{
    bfft_step *centre = &middle->steps[middle->step_count - 1];
    if (centre->middle == BFFT_OP_MEET) {
        if (middle->step_count > 1)
            add_step(s, middle, centre[-1].line.dim);
        return;
    }
    centre->middle = BFFT_OP_MULTIPLY;
    centre->windows[BFFT_OUTPUT] = s->steps[centre->line.dim].windows[BFFT_OUTPUT];
    s->box = bfft_box_after(&s->box, centre);
    s->todo &= ~bfft_dim(centre->line.dim);
}

/* Stages on either side of the centre that have the same split become one. */
static bfft_status add_way_back(bfft_builder *b, const bfft_split *to, bfft_dims kept,
                                bfft_route *route)
{
    search s = search_start(&b->problem->transform, BFFT_MIDDLE, BFFT_OUTPUT, kept, route);
    bfft_stage *middle = &route->stages[route->count - 1], *next = middle + 1;
    turn_round(&s, middle);
    if (!s.todo)
        return BFFT_OK;

    bfft_split from;
    BFFT_TRY(middle->spread ? bfft_split_evenly(b, &s.box, 0, &from)
                            : bfft_stage_exit_split(b, middle, &from));
    BFFT_TRY(add_stages(b, &s, &from, to));
    if (middle->spread || next->spread || !bfft_split_equal(&from, &next->split))
        return BFFT_OK;
    memcpy(middle->steps + middle->step_count, next->steps,
           (size_t)next->step_count * sizeof *next->steps);
    middle->step_count += next->step_count;
    route->count--;
    memmove(next, next + 1, (size_t)(route->stages + route->count - next) * sizeof *next);
    return BFFT_OK;
}

/* Each stage takes at least one axis, a round trip takes them twice, and ghosts may add a copy. */
bfft_status bfft_route_start(bfft_builder *b, bfft_route *route)
{
    const bfft_transform *transform = &b->problem->transform;
    int room = transform->ndim << bfft_transform_is_round_trip(transform);
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++)
        room += bfft_transform_ghost_axes(transform, side) != 0;
    route->count = 0;
    BFFT_POOL_NEW(b->scratch, route->stages, room);
    return BFFT_OK;
}

bfft_status bfft_route_find(bfft_builder *b, bfft_side start, const bfft_split *from,
                            const bfft_split *to, bfft_dims kept, bfft_route *route)
{
    const bfft_transform *transform = &b->problem->transform;
    bool round_trip = bfft_transform_is_round_trip(transform);
    search s =
        search_start(transform, start, round_trip ? BFFT_MIDDLE : (bfft_side)!start, kept, route);
    BFFT_TRY(bfft_route_start(b, route));
    bool meets = bfft_transform_coupled_axis(transform) >= 0;
    if (round_trip && (s.todo || meets)) {
        BFFT_TRY(add_stages(b, &s, from, NULL));
        if (meets)
            BFFT_TRY(add_meeting(b, &s, from));
        return add_way_back(b, to, kept, route);
    }
    const bfft_operand *operands = b->problem->operands;
    s.ends_on_rows = !s.first && bfft_rules_of(b, b->active_places[0])->stores_back_rows &&
                     operands[BFFT_OUTPUT].callbacks && !operands[BFFT_INPUT].callbacks;
    if (s.todo)
        return add_stages(b, &s, from, to);
    add_stage(&s, from, 0, false);
    route->stages[0].steps[0] = bfft_copy_step();
    route->stages[0].steps[0].middle = round_trip ? BFFT_OP_MULTIPLY : BFFT_OP_NONE;
    route->stages[0].step_count = 1;
    return BFFT_OK;
}
