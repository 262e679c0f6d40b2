/* From a complete problem to this rank's graph: find the route, spread the scale over its steps,
 * lower it to nodes, and give those their memory. */
#include "plan/build.h"

#include "plan/lower/chain.h"
#include "plan/lower/landing.h"
#include "plan/lower/replicate.h"
#include "plan/memory.h"
#include "plan/route/route.h"

#include <stdatomic.h>
#include <stdio.h>

static double total_scale(const bfft_transform *transform)
{
    double size = 1;
    for (int axis = 0; axis < transform->ndim; axis++) {
        bfft_line line = bfft_transform_line(transform, axis);
        if ((transform->flags & BFFT_NORMALIZE) &&
            (bfft_transformed_axes(transform) & bfft_dim(axis)))
            size *= (double)bfft_line_logical_length(&line);
    }
    return transform->scale / size;
}

/* A backward plan that normalises is given a spectrum that a forward one has made larger. */
static double input_growth(const bfft_problem *problem)
{
    const bfft_transform *transform = &problem->transform;
    bool backward =
        bfft_transform_is_backward(transform) && !bfft_transform_is_round_trip(transform);
    double growth = 1;
    for (int axis = 0; axis < transform->ndim && backward && (transform->flags & BFFT_NORMALIZE);
         axis++) {
        bfft_line line = bfft_transform_line(transform, axis);
        growth *= bfft_line_growth(problem, &line);
    }
    return growth;
}

static void scale_field(bfft_field *field, double scale)
{
    for (int i = 0; i < field->pieces.count; i++)
        field->pieces.items[i].re_scale = field->pieces.items[i].im_scale = scale;
}

/* What the steps leave out for the sake of a narrow exchange is made up before a multiplier, which
 * must see the true spectrum, and in the store to the output, which follows the last exchange. */
static void set_scales(const bfft_problem *problem, bfft_route *route, bfft_field *source,
                       bfft_field *target)
{
    double owed = input_growth(problem), scale = total_scale(&problem->transform);
    scale_field(source, 1 / owed);
    for (bfft_stage *stage = route->stages; stage < route->stages + route->count; stage++) {
        for (bfft_step *step = stage->steps; step < stage->steps + stage->step_count; step++) {
            double growth = bfft_line_growth(problem, &step->line);
            if (bfft_step_is_round_trip(step)) {
                step->input_scale = owed;
                growth *= growth * owed;
                owed = 1;
            }
            step->scale = 1 / growth;
            owed *= growth;
        }
    }
    bfft_stage *last = &route->stages[route->count - 1];
    if (bfft_sends_half(problem))
        scale_field(target, scale * owed);
    else
        last->steps[last->step_count - 1].scale = scale;
}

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
    if (b->loads_first || operand->callbacks || !(operand->written || operand->in_place))
        return;
    int index = 0, culprit;
    for (; index < field->pieces.count; index++) {
        bfft_piece *piece = &field->pieces.items[index];
        piece->writable = bfft_is_local(b, piece->place) && piece->format == BFFT_STORAGE_NATIVE &&
                          (!piece->imaginary || bfft_rules_of(b, piece->place)->rests_in_planar) &&
                          piece->re_scale == 1 &&
                          bfft_box_strides_nest(&piece->box, piece->stride, &culprit);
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

static bfft_status build(bfft_builder *b)
{
    const bfft_transform *transform = &b->problem->transform;
    bfft_field source, target;
    bfft_split from, to;
    bfft_route found, *route = &found;
    BFFT_TRY(bfft_field_of_side(b, BFFT_INPUT, &source));
    BFFT_TRY(bfft_field_of_side(b, BFFT_OUTPUT, &target));
    BFFT_TRY(bfft_field_split(b, &source, &from));
    BFFT_TRY(bfft_field_split(b, &target, &to));
    bool replicated = transform->layouts[BFFT_OUTPUT] == BFFT_LAYOUT_REPLICATED && to.count > 1;
    BFFT_TRY(bfft_route_find(b, BFFT_INPUT, &from, replicated ? NULL : &to, 0, route));
    note_premises(b);
    BFFT_TRY(record_route(b, route));

    set_scales(b->problem, route, &source, &target);
    if (b->problem->operands[BFFT_MULTIPLIER].present)
        BFFT_TRY(add_multiplier(b, source.shape, route));
    bfft_stage *last = &route->stages[route->count - 1];
    b->loads_first = (transform->flags & BFFT_IN_PLACE) &&
                     ((transform->flags & (BFFT_LOAD_CALLBACKS | BFFT_STORE_CALLBACKS)) ||
                      !lines_stay_put(b, route, &source, &target));
    if (b->loads_first && !replicated && is_one_pass(route)) {
        last->steps[last->step_count++] = bfft_copy_step();
        BFFT_TRY(
            bfft_choice_add(b, "a copy at the end, because in place all loads must come first"));
    }
    allow_scratch(b, &source, BFFT_INPUT);
    allow_scratch(b, &target, BFFT_OUTPUT);
    BFFT_TRY(replicated ? add_replicated(b, &source, route, &target)
                        : add_route(b, &source, route, &target));
    return bfft_memory_assign(b);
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
    bfft_builder b;
    bfft_status status = bfft_builder_start(&b, graph, problem, request, pool, &scratch);
    if (status == BFFT_OK)
        status = build(&b);
    bfft_pool_free(&scratch);
    if (has_first)
        is_taken = false;
    return status;
}
