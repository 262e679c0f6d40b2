/* From a complete problem to this rank's graph: find the route, spread the scale over its steps,
 * lower it to nodes group by group, and give those their memory. */
#include "plan/build.h"

#include "plan/ghosts.h"
#include "plan/groups.h"
#include "plan/lists/deal.h"
#include "plan/lists/route.h"
#include "plan/lists/tables.h"
#include "plan/lower/chain.h"
#include "plan/lower/landing.h"
#include "plan/lower/replicate.h"
#include "plan/memory.h"
#include "plan/scales.h"
#include "problem/bricks.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static const bfft_piece *next_local(const bfft_builder *b, const bfft_field *field, int *index)
{
    while (*index < field->pieces.count && !bfft_is_local(b, field->pieces.items[*index].place))
        ++*index;
    return *index < field->pieces.count ? &field->pieces.items[(*index)++] : NULL;
}

/* Whether each line of this rank's is stored where it was loaded, and never leaves its brick. */
static bool lines_stay_put(const bfft_builder *b, const bfft_route *route, const bfft_field *source,
                           const bfft_field *target)
{
    if (route->count > 1 || route->stages[0].spread)
        return false;
    const bfft_transform *transform = &b->problem->transform;
    if (bfft_problem_has_lists(b->problem) || bfft_transform_ghost_axes(transform, BFFT_INPUT) ||
        bfft_transform_ghost_axes(transform, BFFT_OUTPUT))
        return false;
    int halved =
        bfft_transform_changes_type(transform) ? bfft_transform_halved_axis(transform) : -1;
    const bfft_split *split = &route->stages[0].split;
    int cell = 0;
    for (int i = 0, j = 0;; cell++) {
        const bfft_piece *from = next_local(b, source, &i), *to = next_local(b, target, &j);
        while (cell < split->count && !bfft_is_local(b, split->cells[cell].place))
            cell++;
        if (!from || !to || cell == split->count)
            return !from && !to && cell == split->count;
        if (b->graph->buffers[from->buffer].brick != b->graph->buffers[to->buffer].brick ||
            split->cells[cell].place != from->place ||
            !bfft_box_equal(&split->cells[cell].box, &from->box) ||
            !bfft_pieces_match_in_place(from, source->shape.real, to, target->shape.real) ||
            (halved >= 0 && (from->stride[halved] != 1 ||
                             bfft_box_extent(&to->box, halved) != target->shape.box.upper[halved])))
            return false;
    }
}

/* Marks the user's bricks that may hold data between passes. */
static void allow_scratch(bfft_builder *b, bfft_field *field, bfft_side side)
{
    const bfft_operand *operand = &b->problem->operands[side];
    if (b->loads_first || operand->callbacks || operand->listing.lists ||
        !(operand->written || operand->in_place))
        return;
    const bfft_transform *transform = &b->problem->transform;
    for (bfft_piece *piece = field->pieces.items; piece < field->pieces.items + field->pieces.count;
         piece++) {
        if (!bfft_is_local(b, piece->place))
            continue;
        int brick = b->graph->buffers[piece->buffer].brick, culprit;
        bfft_brick held =
            bfft_brick_with_ghosts(transform, side, &b->graph->operands[side].bricks[brick].brick);
        piece->writable = piece->format == BFFT_STORAGE_NATIVE &&
                          (!piece->imaginary || bfft_rules_of(b, piece->place)->rests_in_planar) &&
                          piece->re_scale == 1 &&
                          bfft_brick_strides_nest(&held, transform->ndim, &culprit);
    }
}

/* Each rank has worked out the bricks of the sides that the library lays out, so they count too. */
static void note_premises(bfft_builder *b)
{
    const bfft_request *request = b->request;
    int ndim = b->problem->transform.ndim;
    BFFT_DECISION_NOTE(b, request->chunks, request->pencils, request->low_memory,
                       request->shares_memory, request->passes);
    for (int place = 0; place < b->problem->place_count; place++)
        BFFT_DECISION_NOTE(b, b->problem->places[place].domain);
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        const bfft_brick_list *list = &b->problem->operands[side].bricks;
        for (int i = 0; i < list->count; i++) {
            bfft_decision_note(b, list->items[i].brick.lower, ndim);
            bfft_decision_note(b, list->items[i].brick.upper, ndim);
            bfft_decision_note(b, list->items[i].brick.stride, ndim);
        }
    }
}

static bfft_status record_route(bfft_builder *b, const bfft_route *route)
{
    for (int s = 0; s < route->count; s++) {
        const bfft_stage *stage = &route->stages[s];
        char axes[8 * BFFT_MAX_DIMS];
        int length = 0;
        for (int i = 0; i < stage->step_count; i++)
            length += snprintf(axes + length, sizeof axes - (size_t)length, "%s%d", i ? ", " : "",
                               stage->steps[i].line.dim);
        for (const bfft_step *step = stage->steps; step < stage->steps + stage->step_count; step++)
            BFFT_DECISION_NOTE(b, s, step->line.dim, step->line.kind, step->middle, stage->spread);
        bfft_split_note(b, &stage->split, b->problem->transform.ndim);
        if (stage->steps[0].line.kind == BFFT_LINE_COPY)
            BFFT_TRY(bfft_choice_add(b, "no axis is transformed, so the data %s",
                                     bfft_step_is_round_trip(stage->steps) ? "is only multiplied"
                                                                           : "only moves"));
        else if (stage->spread)
            BFFT_TRY(bfft_choice_add(b, "stage %d: axis %s, each line spread over %d devices", s,
                                     axes, b->active_count));
        else
            BFFT_TRY(bfft_choice_add(b, "stage %d: %s %s, whole in each of %d %s", s,
                                     stage->step_count > 1 ? "axes" : "axis", axes,
                                     stage->split.count, stage->split.count > 1 ? "boxes" : "box"));
    }
    return BFFT_OK;
}

static bfft_status add_replicated(bfft_builder *b, const bfft_field *source,
                                  const bfft_route *route, const bfft_field *target)
{
    const bfft_stage *last = &route->stages[route->count - 1];
    bfft_split split;
    bfft_field result;
    BFFT_TRY(last->spread ? bfft_split_evenly(b, &target->shape.box, 0, &split)
                          : bfft_stage_exit_split(b, last, &split));
    bfft_shape shape = target->shape;
    if (b->problem->place_count > 1)
        shape.format = b->problem->transform.exchange_format;
    BFFT_TRY(bfft_field_allocate(b, &shape, &split, BFFT_BUFFER_WORK, -1, &result));
    BFFT_TRY(bfft_chain_add(b, source, route->stages, route->count, &result));
    return bfft_replicate_add(b, &result, target);
}

static bfft_status add_route(bfft_builder *b, const bfft_field *source, const bfft_route *route,
                             const bfft_field *target)
{
    /* A round trip's way there and back has two links, and so two fields of blocks. */
    int before = route->count - 1;
    bfft_field landing = {.shape = bfft_shape_after_stages(source->shape, route->stages, before)};
    if (!b->request->low_memory || before < 2 ||
        !bfft_transform_is_round_trip(&b->problem->transform) ||
        !bfft_landing_is_possible(b, &route->stages[before], &landing.shape, target))
        return bfft_chain_add(b, source, route->stages, route->count, target);
    BFFT_TRY(bfft_choice_add(b, "the last stage starts from the output, to save memory"));
    BFFT_TRY(bfft_landing_make(b, &landing.shape, target, &landing));
    BFFT_TRY(bfft_chain_add(b, source, route->stages, before, &landing));
    return bfft_chain_add(b, &landing, &route->stages[before], 1, target);
}

/* The multiplier lies where the centre of the round trip runs. */
static bfft_status add_multiplier(bfft_builder *b, bfft_shape shape, const bfft_route *route)
{
    shape.box = bfft_transform_side_box(&b->problem->transform, BFFT_MULTIPLIER);
    for (bfft_stage *stage = route->stages;; stage++) {
        bfft_split split = stage->split;
        for (bfft_step *step = stage->steps; step < stage->steps + stage->step_count; step++) {
            int dim = step->line.dim;
            if (stage->spread)
                BFFT_TRY(bfft_split_evenly(b, &shape.box, 0, &split));
            else if (step->line.kind != BFFT_LINE_COPY)
                BFFT_TRY(bfft_split_resize(b, &split, dim, shape.box.upper[dim], &split));
            if (step->middle == BFFT_OP_MEET && step > stage->steps)
                dim = step[-1].line.dim;
            if (bfft_step_is_round_trip(step))
                return bfft_middle_field_add(b, BFFT_MULTIPLIER, &shape, &split, dim,
                                             &step->multiplier);
        }
    }
}

/* The three steps of a meeting may share a pass. */
static bool is_one_pass(const bfft_route *route)
{
    const bfft_stage *stage = route->stages;
    return route->count == 1 && !stage->spread &&
           (stage->step_count == 1 ||
            (stage->step_count == 3 && stage->steps[1].middle == BFFT_OP_MEET));
}

/* All that is decided before any node is added. The arrays are for the two sides. */
typedef struct course {
    bfft_field fields[BFFT_SIDE_COUNT]; /* the user's memory */
    const bfft_sticks *sticks[BFFT_SIDE_COUNT];
    bfft_deal deals[BFFT_SIDE_COUNT]; /* without sticks if there is none */
    bool replicated;
    bfft_route route;
    bfft_groups groups;
} course;

static bfft_status find_side(bfft_builder *b, bfft_side side, course *c)
{
    if (!b->problem->operands[side].listing.lists)
        return bfft_field_of_side(b, side, &c->fields[side]);
    bfft_sticks *sticks;
    BFFT_POOL_NEW(b->scratch, sticks, 1);
    BFFT_TRY(bfft_sticks_find(b, side, sticks));
    c->sticks[side] = sticks;
    return sticks->lists ? bfft_field_of_sticks(b, sticks, &c->fields[side])
                         : bfft_deal_plan(b, sticks, &c->deals[side], &c->fields[side]);
}

/* Groups need a route that cuts their axis as the bricks do. That is not worth another exchange. */
static bfft_status keep_batch_whole(bfft_builder *b, const bfft_split *from, const bfft_split *to,
                                    course *c)
{
    int axis = c->groups.axis;
    if (!bfft_split_has_whole(from, axis, b->problem->transform.lengths[axis]))
        return BFFT_OK;
    bfft_route other;
    BFFT_TRY(bfft_route_find(b, BFFT_INPUT, from, to, bfft_dim(axis), &other));
    if (other.count <= c->route.count)
        c->route = other;
    return BFFT_OK;
}

static bfft_status find_route(bfft_builder *b, course *c)
{
    bfft_split from, to;
    BFFT_TRY(bfft_field_split(b, &c->fields[BFFT_INPUT], &from));
    BFFT_TRY(bfft_field_split(b, &c->fields[BFFT_OUTPUT], &to));
    c->replicated =
        b->problem->transform.layouts[BFFT_OUTPUT] == BFFT_LAYOUT_REPLICATED && to.count > 1;
    const bfft_split *splits[] = {&from, c->replicated ? NULL : &to};
    if (!bfft_problem_has_lists(b->problem)) {
        BFFT_TRY(bfft_route_find(b, BFFT_INPUT, &from, splits[BFFT_OUTPUT], 0, &c->route));
        return c->groups.count > 1 ? keep_batch_whole(b, &from, splits[BFFT_OUTPUT], c) : BFFT_OK;
    }
    /* Work memory has the order of the input's shape, and that of the sticks suits it. */
    if (!c->sticks[BFFT_INPUT])
        memcpy(c->fields[BFFT_INPUT].shape.order, c->sticks[BFFT_OUTPUT]->shape.order,
               sizeof c->fields[BFFT_INPUT].shape.order);
    return bfft_list_route_find(b, c->sticks, splits, &c->route);
}

static bfft_status confirm_groups(bfft_builder *b, course *c)
{
    /* In a round trip along one axis, no stage has the split of the output's sticks. */
    const bfft_sticks *out = c->sticks[BFFT_OUTPUT];
    int axis = c->groups.axis;
    if (out && !bfft_split_has_whole(&out->split, axis, out->shape.box.upper[axis]))
        c->groups.count = 1;
    BFFT_TRY(bfft_groups_confirm(b, &c->fields[BFFT_INPUT], &c->route, &c->groups));
    b->graph->group_count = c->groups.count;
    b->chunk_count = bfft_groups_chunks(b, &c->groups);
    return BFFT_OK;
}

static bfft_status order_loads_and_stores(bfft_builder *b, course *c)
{
    unsigned flags = b->problem->transform.flags;
    b->loads_first =
        (flags & BFFT_IN_PLACE) &&
        ((flags & (BFFT_LOAD_CALLBACKS | BFFT_STORE_CALLBACKS)) ||
         !lines_stay_put(b, &c->route, &c->fields[BFFT_INPUT], &c->fields[BFFT_OUTPUT]));
    allow_scratch(b, &c->fields[BFFT_INPUT], BFFT_INPUT);
    allow_scratch(b, &c->fields[BFFT_OUTPUT], BFFT_OUTPUT);
    if (!b->loads_first || c->replicated || !is_one_pass(&c->route))
        return BFFT_OK;
    c->route.stages->steps[c->route.stages->step_count++] = bfft_copy_step();
    return bfft_choice_add(b, "a copy at the end, because in place all loads must come first");
}

/* The planner recurses below this, and must fit in a small stack, so the group's copies are not on
 * it. `ends` are the fields that the route starts from and leads to. */
typedef struct group_course {
    course clipped;
    bfft_field hands[BFFT_SIDE_COUNT], ends[BFFT_SIDE_COUNT];
} group_course;

static bfft_status add_group(bfft_builder *b, const course *whole, int group, group_course *g)
{
    course *c = &g->clipped;
    *c = *whole;
    BFFT_TRY(bfft_groups_clip_route(b, &c->groups, group, &c->route));
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        bfft_deal *deal = &c->deals[side];
        BFFT_TRY(bfft_groups_clip_field(b, &c->groups, group, &c->fields[side]));
        g->ends[side] = c->fields[side];
        if (!deal->sticks)
            continue;
        BFFT_TRY(bfft_groups_clip_split(b, &c->groups, group, &deal->hands));
        BFFT_TRY(
            bfft_deal_allocate(b, deal, &c->fields[side].shape, &g->hands[side], &g->ends[side]));
    }
    bfft_phases_rewind(b);
    const bfft_deal *in = &c->deals[BFFT_INPUT], *out = &c->deals[BFFT_OUTPUT];
    if (in->sticks)
        BFFT_TRY(bfft_deal_add(b, in, &c->fields[BFFT_INPUT], &g->hands[BFFT_INPUT]));
    BFFT_TRY((c->replicated ? add_replicated : add_route)(b, &g->ends[BFFT_INPUT], &c->route,
                                                          &g->ends[BFFT_OUTPUT]));
    return out->sticks ? bfft_deal_add(b, out, &c->fields[BFFT_OUTPUT], &g->hands[BFFT_OUTPUT])
                       : BFFT_OK;
}

/* Without `in_groups`, *gains tells whether groups would do better. */
static bfft_status build(bfft_builder *b, bool in_groups, bool *gains)
{
    course *c;
    BFFT_POOL_NEW(b->scratch, c, 1);
    bfft_field *source = &c->fields[BFFT_INPUT], *target = &c->fields[BFFT_OUTPUT];
    BFFT_TRY(find_side(b, BFFT_INPUT, c));
    BFFT_TRY(find_side(b, BFFT_OUTPUT, c));
    BFFT_TRY(bfft_groups_choose(b, source, target, &c->groups));
    bool holds_back = !in_groups && c->groups.count > 1;
    if (holds_back)
        c->groups.count = 1;
    BFFT_TRY(find_route(b, c));
    note_premises(b);
    BFFT_TRY(record_route(b, &c->route));
    BFFT_TRY(confirm_groups(b, c));

    bfft_scales_set(b->problem, &c->route, source, target);
    if (b->problem->operands[BFFT_MULTIPLIER].present)
        BFFT_TRY(add_multiplier(b, source->shape, &c->route));
    BFFT_TRY(order_loads_and_stores(b, c));
    BFFT_TRY(bfft_ghosts_add(b, BFFT_INPUT, source, &c->route));
    BFFT_TRY(bfft_ghosts_add(b, BFFT_OUTPUT, target, c->replicated ? NULL : &c->route));
    group_course *room;
    BFFT_POOL_NEW(b->scratch, room, 1);
    for (int group = 0; group < c->groups.count; group++)
        BFFT_TRY(add_group(b, c, group, room));
    BFFT_TRY(bfft_memory_assign(b));
    *gains = holds_back && bfft_groups_would_help(b);
    return BFFT_OK;
}

/* Many batches need no work memory, and groups would only cut their passes short. So the first try
 * has none, except with lists, which always need some. */
static bfft_status build_once_or_twice(bfft_graph *graph, const bfft_problem *problem,
                                       const bfft_request *request, bfft_pool *pool,
                                       bfft_pool *scratch)
{
    bfft_builder b;
    bool gains;
    BFFT_TRY(bfft_builder_start(&b, graph, problem, request, pool, scratch));
    BFFT_TRY(build(&b, bfft_problem_has_lists(problem), &gains));
    if (!gains)
        return BFFT_OK;
    BFFT_TRY(bfft_builder_start(&b, graph, problem, request, pool, scratch));
    return build(&b, true, &gains);
}

bfft_status bfft_graph_build(bfft_graph *graph, const bfft_problem *problem,
                             const bfft_request *request, bfft_pool *pool)
{
    /* This is enough for a plan of one line, and too much for a small stack. One planner at a time
     * has it, and any other uses the heap. */
    static max_align_t first_scratch[(24 << 10) / sizeof(max_align_t)];
    static atomic_bool is_taken;
    bool has_first = !atomic_exchange(&is_taken, true);
    bfft_pool scratch = bfft_pool_within(first_scratch, has_first ? sizeof first_scratch : 0);
    bfft_status status = build_once_or_twice(graph, problem, request, pool, &scratch);
    bfft_pool_free(&scratch);
    if (has_first)
        is_taken = false;
    return status;
}
