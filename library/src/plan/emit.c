/* From steps on pieces to pass nodes. A cell is cut into parts whose lines all have the same
 * segments, and each part is one pass. */
#include "plan/emit.h"

#include "geometry/partition.h"
#include "problem/lists.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct emitter {
    bfft_builder *b;
    const bfft_step *steps;
    int step_count;
    bool pointwise;  /* the step's line only names a dimension of extent 1 */
    bool only_moves; /* it stands for a copy, which cannot have a lookup */
    int place;
    const bfft_field *fields[BFFT_OPERAND_COUNT];
    int dims[BFFT_OPERAND_COUNT]; /* along which each view's segments lie */
} emitter;

static bool is_copy(const emitter *e)
{
    return !e->pointwise && e->steps[0].line.kind == BFFT_LINE_COPY;
}

static bool meets_alone(const emitter *e)
{
    return e->steps[0].line.kind == BFFT_LINE_COUPLED;
}

static int compare_segments(const void *left, const void *right)
{
    const bfft_segment *a = left, *b = right;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static bfft_segment make_segment(const bfft_piece *piece, const bfft_shape *shape, int dim,
                                 int64_t origin, bool keeps_stride)
{
    bfft_segment segment = {.begin = piece->box.lower[dim] - origin,
                            .end = piece->box.upper[dim] - origin,
                            .buffer = piece->buffer,
                            .offset = piece->offset,
                            .re_scale = piece->re_scale,
                            .im_scale = piece->im_scale,
                            .format = piece->format,
                            .imaginary = piece->imaginary};
    for (int d = 0; d < shape->ndim; d++) {
        segment.stride[d] = piece->stride[d];
        segment.index_step[d] = piece->index_step[d];
        segment.index[shape->axis_of[d]] += piece->index_at[d];
    }
    if (piece->packed.table) {
        segment.begin = piece->packed.begin;
        segment.end = piece->packed.end;
        segment.stride[dim] = piece->packed.stride;
        segment.index_step[dim] = piece->user;
    }
    /* A lone position has no stride of its own, and any will do. */
    if (segment.stride[dim] == 0 && !keeps_stride)
        segment.stride[dim] = 1;
    return segment;
}

/* Whether `next` is just the rest of `segment`, as the last row of a factored line can be. */
static bool continues(const bfft_view *view, const bfft_segment *segment, const bfft_segment *next)
{
    int64_t count = segment->end - segment->begin;
    bfft_segment expected = *segment;
    expected.index[view->axis_of[view->dim]] += count * segment->index_step[view->dim];
    return next->begin == segment->end && next->buffer == segment->buffer &&
           next->offset == segment->offset + count * segment->stride[view->dim] &&
           next->format == segment->format && next->imaginary == segment->imaginary &&
           next->re_scale == segment->re_scale && next->im_scale == segment->im_scale &&
           memcmp(next->stride, expected.stride, sizeof next->stride) == 0 &&
           memcmp(next->index, expected.index, sizeof next->index) == 0 &&
           memcmp(next->index_step, expected.index_step, sizeof next->index_step) == 0;
}

static void sort_and_merge_segments(bfft_view *view)
{
    bfft_segment *segments = view->segments;
    qsort(segments, (size_t)view->segment_count, sizeof *segments, compare_segments);
    int count = 0;
    for (int i = 0; i < view->segment_count; i++) {
        if (count > 0 && continues(view, &segments[count - 1], &segments[i]))
            segments[count - 1].end = segments[i].end;
        else
            segments[count++] = segments[i];
    }
    view->segment_count = count;
}

static bool fills_alike(const bfft_chirp_fill *a, const bfft_chirp_fill *b)
{
    return a->ndim == b->ndim && a->origin == b->origin && a->length == b->length &&
           a->conjugate == b->conjugate && a->linear == b->linear &&
           memcmp(a->extent, b->extent, sizeof a->extent) == 0 &&
           memcmp(a->weight, b->weight, sizeof a->weight) == 0;
}

/* Sets the fill's buffer. The chunks and the cells of a place need the same tables, and share them.
 */
static bfft_status find_table(bfft_builder *b, int place, int64_t count, bfft_chirp_fill *fill)
{
    bfft_graph *graph = b->graph;
    for (int i = graph->fill_count - 1; i >= 0; i--) {
        const bfft_buffer *table = &graph->buffers[graph->fills[i].buffer];
        if (table->kind == BFFT_BUFFER_CONSTANT && table->place == place &&
            fills_alike(&graph->fills[i], fill)) {
            fill->buffer = graph->fills[i].buffer;
            return BFFT_OK;
        }
    }
    int64_t offset;
    BFFT_TRY(bfft_region_extend(b, BFFT_BUFFER_CONSTANT, place,
                                count * bfft_element_bytes(b->problem->transform.precision, false),
                                &fill->buffer, &offset));
    BFFT_POOL_APPEND(b->kept, graph->fills, graph->fill_count, *fill);
    return BFFT_OK;
}

/* Makes a table of the chirp at the positions that the view covers, laid out like the view. */
static bfft_status tabulate_chirp(const emitter *e, const bfft_step_modulation *by,
                                  const bfft_box *part, const bfft_view *view,
                                  bfft_modulation *modulation)
{
    int dim = view->dim;
    int64_t begin = view->segments[0].begin, end = view->segments[view->segment_count - 1].end;
    bfft_box box = bfft_box_with_range(part, dim, begin, end);
    bfft_chirp_fill fill = {.buffer = -1,
                            .origin = modulation->origin + begin * modulation->weight[dim],
                            .length = modulation->period,
                            .conjugate = by->conjugate,
                            .linear = by->linear};
    int order[BFFT_BOX_DIMS], dims[BFFT_BOX_DIMS];
    bfft_box_order(&box, view->segments[0].stride, order);
    for (int i = 0; i < BFFT_BOX_DIMS; i++) {
        if (modulation->weight[order[i]] == 0)
            continue;
        dims[fill.ndim] = order[i];
        fill.extent[fill.ndim] = bfft_box_extent(&box, order[i]);
        fill.weight[fill.ndim++] = modulation->weight[order[i]];
    }
    int64_t count = 1;
    for (int i = fill.ndim - 1; i >= 0; i--) {
        modulation->weight[dims[i]] = count;
        count *= fill.extent[i];
    }
    BFFT_TRY(find_table(e->b, e->place, count, &fill));
    modulation->origin = -begin * modulation->weight[dim];
    modulation->buffer = fill.buffer;
    return BFFT_OK;
}

/* A list's callbacks count its modes along one axis of its brick, whichever the pass transforms. */
static bfft_status set_lookup(const emitter *e, const bfft_piece *piece, const bfft_box *part,
                              bfft_view *view, bfft_tree_node *node)
{
    BFFT_TRY(bfft_table_look_up(e->b, piece->packed.table, e->place, part, &view->lookup));
    if (piece->user)
        view->axis_of[view->dim] = bfft_list_brick_axis(&e->b->problem->transform);
    return bfft_node_use(e->b, node, view->lookup.buffer);
}

static bfft_status make_view(const emitter *e, bfft_side side, const bfft_box *part,
                             const int *members, int count, bfft_tree_node *node)
{
    bfft_builder *b = e->b;
    const bfft_field *field = e->fields[side];
    bfft_view *view = &node->pass.views[side];
    int dim = view->dim = e->dims[side];
    view->real = field->shape.real;
    for (int d = 0; d < field->shape.ndim; d++)
        view->axis_of[d] = field->shape.axis_of[d];

    BFFT_POOL_NEW(b->kept, view->segments, bfft_max(count, 1));
    for (int i = 0; i < count; i++) {
        const bfft_piece *piece = &field->pieces.items[members[i]];
        if (!bfft_box_overlaps(&piece->box, part))
            continue;
        bfft_piece clipped = bfft_piece_clip(piece, part);
        view->segments[view->segment_count++] = make_segment(
            &clipped, &field->shape, dim, part->lower[dim], side == BFFT_MIDDLE && meets_alone(e));
        BFFT_TRY(bfft_node_use(b, node, piece->buffer));
        view->adds = piece->adds;
        if (piece->packed.table)
            BFFT_TRY(set_lookup(e, piece, part, view, node));
        if (piece->user) {
            node->uses[side] = (bfft_brick_use){true, b->graph->buffers[piece->buffer].brick};
            view->callbacks = b->problem->operands[side].callbacks;
        }
    }
    sort_and_merge_segments(view);
    return BFFT_OK;
}

/* Adds the op for the modulation that follows the load or precedes the store, if there is one. */
static bfft_status add_modulation(const emitter *e, bfft_side side, const bfft_box *part,
                                  bfft_tree_node *node)
{
    const bfft_step_modulation *by =
        &e->steps[side == BFFT_INPUT ? 0 : e->step_count - 1].modulations[side];
    if (by->modulation.kind == BFFT_MODULATE_NONE)
        return BFFT_OK;
    bfft_op op = {.kind = BFFT_OP_MODULATE, .view = side, .modulation = by->modulation};
    for (int d = 0; d < BFFT_BOX_DIMS; d++)
        op.modulation.origin += op.modulation.weight[d] * part->lower[d];
    if (by->chirp)
        BFFT_TRY(tabulate_chirp(e, by, part, &node->pass.views[side], &op.modulation));
    if (op.modulation.kind == BFFT_MODULATE_TABLE)
        BFFT_TRY(bfft_node_use(e->b, node, op.modulation.buffer));
    bfft_pass_add_op(&node->pass, op);
    return BFFT_OK;
}

static void name_phase(const emitter *e, char *name, size_t size)
{
    const int *axis_of = e->fields[0]->shape.axis_of;
    if (is_copy(e) || e->only_moves)
        snprintf(name, size, "copy");
    else if (meets_alone(e))
        snprintf(name, size, "meet along axis %d", axis_of[e->dims[0]]);
    else if (bfft_step_is_round_trip(&e->steps[0]))
        snprintf(name, size, "convolve axis %d", axis_of[e->dims[0]]);
    else if (e->step_count == 1)
        snprintf(name, size, "transform axis %d", axis_of[e->dims[0]]);
    else
        snprintf(name, size, "transform axes %d and %d", axis_of[e->dims[0]], axis_of[e->dims[1]]);
}

/* Adds the op in the middle of a round trip. Its operand has one brick for each cell. */
static bfft_status add_middle(const emitter *e, const bfft_step *step, const bfft_box *part,
                              bfft_tree_node *node)
{
    const bfft_pieces *bricks = &e->fields[BFFT_MULTIPLIER]->pieces;
    int index = e->b->last_middle_piece % bricks->count;
    while (!bfft_box_overlaps(&bricks->items[index].box, part))
        index = (index + 1) % bricks->count;
    e->b->last_middle_piece = index;
    bool real_values = bricks->items[index].user &&
                       bfft_transform_side_is_real(&e->b->problem->transform, BFFT_MIDDLE);
    bfft_pass_add_op(&node->pass, (bfft_op){.kind = step->middle,
                                            .line = step->coupled,
                                            .entries = {step->entries[0], step->entries[1]},
                                            .view = BFFT_MULTIPLIER,
                                            .real_values = real_values});
    return make_view(e, BFFT_MULTIPLIER, part, &index, 1, node);
}

static void add_transform(const emitter *e, bfft_line line, bfft_window window, bfft_pass *pass)
{
    if (e->pointwise || meets_alone(e))
        return;
    if (line.kind == BFFT_LINE_COPY)
        line = (bfft_line){BFFT_LINE_COPY, e->dims[0], pass->extent[e->dims[0]]};
    pass->extent[line.dim] = line.length;
    bfft_pass_add_op(pass, (bfft_op){.kind = BFFT_OP_TRANSFORM, .line = line, .window = window});
}

static bfft_status add_steps(const emitter *e, const bfft_box *part, bfft_tree_node *node)
{
    for (int i = 0; i < e->step_count; i++) {
        const bfft_step *step = &e->steps[i];
        /* The views take care of the outer windows, but not of those between the steps of a plane.
         */
        add_transform(e, step->line, e->step_count == 2 ? step->windows[!i] : (bfft_window){0, 0},
                      &node->pass);
        node->pass.scale *= step->scale;
        if (bfft_step_is_round_trip(step)) {
            BFFT_TRY(add_middle(e, step, part, node));
            add_transform(e, bfft_line_inverse(&step->line), (bfft_window){0, 0}, &node->pass);
        }
    }
    return BFFT_OK;
}

/* The lines are all padding. Kernels still want a segment, so they get an empty one. */
static void load_nothing(bfft_pass *pass)
{
    bfft_view *load = &pass->views[BFFT_INPUT];
    const bfft_segment *stored = pass->views[BFFT_OUTPUT].segments;
    *load->segments = (bfft_segment){.buffer = stored->buffer, .re_scale = 1, .im_scale = 1};
    memcpy(load->segments->stride, stored->stride, sizeof stored->stride);
    load->segment_count = 1;
}

/* `members` lists the pieces of the source and then, from `load_count` on, those of the target. */
static bfft_status add_pass(const emitter *e, const bfft_box *part, const int *members,
                            int load_count, int count)
{
    bfft_tree_node node = {.kind = BFFT_NODE_PASS, .place = e->place};
    bfft_pass *pass = &node.pass;
    pass->precision = e->b->problem->transform.precision;
    pass->ndim = e->fields[0]->shape.ndim;
    pass->scale = 1;
    for (int d = 0; d < pass->ndim; d++)
        pass->extent[d] = bfft_box_extent(part, d);

    BFFT_TRY(make_view(e, BFFT_INPUT, part, members, load_count, &node));
    BFFT_TRY(make_view(e, BFFT_OUTPUT, part, members + load_count, count - load_count, &node));
    if (load_count == 0)
        load_nothing(pass);
    else
        BFFT_TRY(add_modulation(e, BFFT_INPUT, part, &node));
    BFFT_TRY(add_steps(e, part, &node));
    BFFT_TRY(add_modulation(e, BFFT_OUTPUT, part, &node));

    bfft_phase phase;
    name_phase(e, phase.name, sizeof phase.name);
    return bfft_node_add(e->b, &node, phase.name);
}

/* The end of the run of positions from `at` that the pieces cover; `at` itself if they do not. */
static int64_t covered_until(const bfft_field *field, int dim, const int *members, int count,
                             int64_t at, int64_t *next_start)
{
    for (bool grew = true; grew;) {
        grew = false;
        *next_start = INT64_MAX;
        for (int i = 0; i < count; i++) {
            const bfft_box *box = &field->pieces.items[members[i]].box;
            if (box->lower[dim] > at) {
                *next_start = bfft_min(*next_start, box->lower[dim]);
            } else if (box->upper[dim] > at) {
                at = box->upper[dim];
                grew = true;
            }
        }
    }
    return at;
}

/* A copy moves only what both sides cover: the rest is another pass's to load or store. */
static bfft_status add_copies(const emitter *e, const bfft_box *part, const int *members,
                              int load_count, int count)
{
    int dim = e->dims[0];
    for (int64_t at = part->lower[dim]; at < part->upper[dim];) {
        int64_t next_load, next_store;
        int64_t loaded = covered_until(e->fields[0], dim, members, load_count, at, &next_load);
        int64_t stored = covered_until(e->fields[1], dim, members + load_count, count - load_count,
                                       at, &next_store);
        int64_t end = bfft_min(bfft_min(loaded, stored), part->upper[dim]);
        if (end > at) {
            bfft_box run = bfft_box_with_range(part, dim, at, end);
            BFFT_TRY(add_pass(e, &run, members, load_count, count));
        }
        at = end > at ? end : loaded == at ? next_load : next_store;
    }
    return BFFT_OK;
}

static bfft_status visit_part(void *context, const bfft_box *part, const int *members, int count)
{
    const emitter *e = context;
    int source_count = e->fields[0]->pieces.count, load_count = 0;
    int *indices;
    BFFT_POOL_NEW(e->b->scratch, indices, count);
    for (int i = 0; i < count; i++) {
        load_count += members[i] < source_count;
        indices[i] = members[i] < source_count ? members[i] : members[i] - source_count;
    }
    if (load_count == count || (load_count == 0 && e->only_moves))
        return BFFT_OK;
    if (is_copy(e))
        return add_copies(e, part, indices, load_count, count);
    return add_pass(e, part, indices, load_count, count);
}

/* A copy's segments lie along the dimension that is cut most often, which makes the fewest passes.
 */
static int choose_copy_dim(const bfft_box *cell, const bfft_box *boxes, int count,
                           const bfft_shape *shape)
{
    int best = 0;
    int64_t most = -1;
    for (int i = 0; i < BFFT_BOX_DIMS; i++) {
        int dim = shape->order[i];
        int64_t cuts = 0;
        for (int k = 0; k < count; k++)
            cuts += boxes[k].lower[dim] > cell->lower[dim];
        if (bfft_box_extent(cell, dim) > 1 && cuts >= most) {
            best = dim;
            most = cuts;
        }
    }
    return best;
}

/* Finishes the passes of a cell, which are the nodes from `first` on. */
static void join_and_simplify(bfft_builder *b, int place, int first)
{
    const bfft_rules *rules = bfft_rules_of(b, place);
    for (int count; first < b->graph->node_count; first += count) {
        bfft_pass *passes[BFFT_MAX_JOINED_PASSES];
        count = (int)bfft_min(BFFT_MAX_JOINED_PASSES, b->graph->node_count - first);
        for (int i = 0; i < count; i++)
            passes[i] = &b->graph->nodes[first + i].pass;
        count =
            rules->count_joined ? rules->count_joined((const bfft_pass *const *)passes, count) : 1;
        bfft_nodes_join(b, first, count);
        bfft_passes_simplify(passes, count);
        for (int i = 0; i < count; i++)
            bfft_pass_validate(passes[i]);
    }
}

static bfft_status emit(emitter *e, const bfft_cell *cell, const bfft_field *source,
                        const bfft_field *target)
{
    e->place = cell->place;
    for (bfft_side view = 0; view < BFFT_OPERAND_COUNT; view++) {
        e->fields[view] = view == BFFT_INPUT    ? source
                          : view == BFFT_OUTPUT ? target
                                                : e->steps->multiplier;
        e->dims[view] = e->steps[view == BFFT_OUTPUT ? e->step_count - 1 : 0].line.dim;
    }
    bfft_box *boxes;
    int count = 0;
    BFFT_POOL_NEW(e->b->scratch, boxes, source->pieces.count + target->pieces.count);
    for (int side = 0; side < BFFT_SIDE_COUNT; side++)
        for (int i = 0; i < e->fields[side]->pieces.count; i++)
            boxes[count++] = e->fields[side]->pieces.items[i].box;

    bfft_box region = e->steps->packings[BFFT_INPUT]
                          ? bfft_box_of_lines(&cell->box, e->steps, BFFT_INPUT)
                          : cell->box;
    if (is_copy(e))
        e->dims[0] = e->dims[1] = choose_copy_dim(&region, boxes, count, &target->shape);
    else
        for (int i = 0; i < e->step_count; i++)
            region.upper[e->steps[i].line.dim] = e->steps[i].line.length;
    bfft_dims uncut = bfft_dim(e->dims[0]) | bfft_dim(e->dims[1]);
    if (e->steps->middle == BFFT_OP_MEET) {
        region.upper[e->steps->coupled.dim] = e->steps->coupled.length;
        uncut |= bfft_dim(e->steps->coupled.dim);
    }
    int first = e->b->graph->node_count;
    BFFT_TRY(bfft_partition(&region, uncut, boxes, count, visit_part, e));
    join_and_simplify(e->b, e->place, first);
    return BFFT_OK;
}

/* Views lie along a dimension, so the fields get a further one, of extent 1. */
static bfft_status emit_pointwise(bfft_builder *b, const bfft_step *step, const bfft_cell *cell,
                                  bfft_field from, bfft_field to)
{
    bfft_step point = *step;
    point.line = (bfft_line){.dim = from.shape.ndim++, .length = 1};
    to.shape.ndim++;
    emitter e = {.b = b, .steps = &point, .step_count = 1, .pointwise = true};
    e.only_moves = bfft_pieces_are_packed(&from.pieces) || bfft_pieces_are_packed(&to.pieces);
    return emit(&e, cell, &from, &to);
}

bfft_status bfft_passes_add(bfft_builder *b, const bfft_step *steps, int step_count,
                            const bfft_cell *cell, const bfft_field *source,
                            const bfft_field *target)
{
    if (steps->line.kind == BFFT_LINE_COPY &&
        (bfft_step_is_round_trip(steps) || bfft_pieces_are_packed(&source->pieces) ||
         bfft_pieces_are_packed(&target->pieces)))
        return emit_pointwise(b, steps, cell, *source, *target);
    return emit(&(emitter){.b = b, .steps = steps, .step_count = step_count}, cell, source, target);
}

bfft_status bfft_pointwise_add(bfft_builder *b, const bfft_step *step, const bfft_field *source,
                               const bfft_field *target)
{
    for (int i = 0; i < source->pieces.count; i++) {
        bfft_piece *from = &source->pieces.items[i], *to = &target->pieces.items[i];
        if (bfft_is_local(b, from->place))
            BFFT_TRY(emit_pointwise(b, step, &(bfft_cell){.box = from->box, .place = from->place},
                                    (bfft_field){source->shape, {1, from}},
                                    (bfft_field){target->shape, {1, to}}));
    }
    return BFFT_OK;
}
