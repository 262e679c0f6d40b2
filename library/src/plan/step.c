/* What a step does to the shape and the split of a field. */
#include "plan/step.h"

#include <math.h>

/* Shorter lines are never spread over places, since a message would cost more than the line. */
#define MIN_SPREAD_LENGTH 64
/* From here on, a place with one line more than its share holds much more memory. */
#define MIN_BALANCED_LENGTH 65536

bfft_step bfft_axis_step(const bfft_transform *transform, bfft_side start, bfft_side end, int axis)
{
    bfft_line line = bfft_transform_line(transform, axis);
    return (bfft_step){.line = start == BFFT_INPUT ? line : bfft_line_inverse(&line),
                       .scale = 1,
                       .windows = {bfft_transform_window(transform, start, axis),
                                   bfft_transform_window(transform, end, axis)}};
}

bfft_step bfft_meeting_step(const bfft_transform *transform)
{
    bfft_step step =
        bfft_axis_step(transform, BFFT_INPUT, BFFT_OUTPUT, bfft_transform_coupled_axis(transform));
    step.middle = BFFT_OP_MEET;
    step.coupled = step.line;
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++)
        step.entries[side] = bfft_step_extent(&step, side);
    return step;
}

bfft_dims bfft_steps_dims(const bfft_step *steps, int count)
{
    bfft_dims dims = 0;
    for (const bfft_step *step = steps; step < steps + count; step++) {
        if (step->line.kind != BFFT_LINE_COPY)
            dims |= bfft_dim(step->line.dim);
        for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++)
            if (step->packings[side] && step->packings[side]->line_dim >= 0)
                dims |= bfft_dim(step->packings[side]->line_dim);
    }
    return dims;
}

static void count_lines(bfft_box *box, const bfft_packing *packing)
{
    if (packing && packing->line_dim >= 0)
        box->upper[packing->line_dim] = packing->line_count;
}

bfft_box bfft_box_of_lines(const bfft_box *box, const bfft_step *step, bfft_side side)
{
    bfft_box lines = bfft_box_with_range(box, step->line.dim, 0, bfft_step_positions(step, side));
    count_lines(&lines, step->packings[BFFT_INPUT]);
    count_lines(&lines, step->packings[side]);
    return lines;
}

static bfft_status view_packed(bfft_builder *b, const bfft_step *step, bfft_side side,
                               const bfft_field *field, bfft_field *seen)
{
    const bfft_packing *packing = step->packings[side];
    double scale = side == BFFT_INPUT ? bfft_step_input_scale(step) : 1;
    int dim = step->line.dim;
    *seen = (bfft_field){.shape = field->shape};
    seen->shape.box = bfft_box_of_lines(&field->shape.box, step, side);
    for (int i = 0; i < field->pieces.count; i++) {
        bfft_piece piece = field->pieces.items[i];
        piece.packed = (bfft_packed){packing->table, piece.box.lower[dim], piece.box.upper[dim],
                                     piece.stride[dim]};
        piece.box = bfft_box_of_lines(&piece.box, step, side);
        piece.stride[dim] = 0;
        if (packing->line_dim >= 0)
            piece.stride[packing->line_dim] = 0;
        piece.writable = false;
        piece.re_scale *= scale;
        piece.im_scale *= scale;
        BFFT_TRY(bfft_pieces_add(b, &seen->pieces, &piece));
    }
    return BFFT_OK;
}

bfft_status bfft_step_view(bfft_builder *b, const bfft_step *step, bfft_side side,
                           const bfft_field *field, bfft_field *seen)
{
    if (step->packings[side])
        return view_packed(b, step, side, field, seen);
    double scale = side == BFFT_INPUT ? bfft_step_input_scale(step) : 1;
    *seen = *field;
    if (step->windows[side].count == 0 && scale == 1)
        return BFFT_OK;
    int dim = step->line.dim;
    int64_t count = bfft_step_positions(step, side), extent = bfft_step_extent(step, side),
            tail = step->windows[side].tail;
    seen->pieces = (bfft_pieces){0};
    seen->shape.box.upper[dim] = count;
    for (int i = 0; i < field->pieces.count; i++) {
        bfft_piece piece = field->pieces.items[i];
        piece.writable = false;
        piece.re_scale *= scale;
        piece.im_scale *= scale;
        BFFT_TRY(bfft_pieces_add_range(b, &seen->pieces, &piece, dim, 0, extent - tail));
        piece.box.lower[dim] += count - extent;
        piece.box.upper[dim] += count - extent;
        BFFT_TRY(bfft_pieces_add_range(b, &seen->pieces, &piece, dim, count - tail, count));
    }
    return BFFT_OK;
}

double bfft_line_growth(const bfft_problem *problem, const bfft_line *line)
{
    if (!bfft_sends_half(problem) || line->kind == BFFT_LINE_COPY ||
        line->kind == BFFT_LINE_COUPLED)
        return 1;
    return exp2(round(log2((double)bfft_line_logical_length(line)) / 2));
}

bfft_box bfft_box_after(const bfft_box *box, const bfft_step *step)
{
    bfft_box after = *box;
    if (step->line.kind != BFFT_LINE_COPY)
        after.upper[step->line.dim] = bfft_step_extent(step, BFFT_OUTPUT);
    count_lines(&after, step->packings[BFFT_INPUT]);
    if (step->packings[BFFT_OUTPUT] && step->packings[BFFT_OUTPUT]->line_dim >= 0)
        after.upper[step->packings[BFFT_OUTPUT]->line_dim] = 1;
    return after;
}

bfft_shape bfft_shape_after(const bfft_shape *shape, const bfft_step *step)
{
    bfft_shape after = *shape;
    after.box = bfft_box_after(&shape->box, step);
    if (!bfft_step_is_round_trip(step))
        after.real = bfft_line_gives_reals(&step->line, shape->real);
    return after;
}

bfft_shape bfft_shape_after_stages(bfft_shape shape, const bfft_stage *stages, int count)
{
    for (int s = 0; s < count; s++)
        for (int i = 0; i < stages[s].step_count; i++)
            shape = bfft_shape_after(&shape, &stages[s].steps[i]);
    return shape;
}

bfft_status bfft_stage_exit_split(bfft_builder *b, const bfft_stage *stage, bfft_split *split)
{
    *split = stage->split;
    bfft_cell *cells = NULL;
    for (int i = 0; i < split->count; i++) {
        bfft_cell cell = stage->split.cells[i];
        for (int k = 0; k < stage->step_count; k++)
            cell.box = bfft_box_after(&cell.box, &stage->steps[k]);
        /* All cells span the same lines, so if one keeps its box, all do. */
        if (i == 0 && bfft_box_equal(&cell.box, &stage->split.cells[0].box))
            return BFFT_OK;
        if (i == 0)
            BFFT_POOL_NEW(b->scratch, cells, split->count);
        cells[i] = cell;
    }
    split->cells = cells;
    return BFFT_OK;
}

bool bfft_line_must_spread(const bfft_builder *b, const bfft_box *box, const bfft_line *line)
{
    int64_t lines = bfft_box_volume_without(box, bfft_dim(line->dim));
    /* A plain DFT is spread at the cost of one more exchange. Any other line takes several. */
    bool is_plain =
        !bfft_line_is_trig(line) && !bfft_transform_is_round_trip(&b->problem->transform);
    if (is_plain && line->length >= MIN_BALANCED_LENGTH &&
        10 * bfft_round_up(lines, b->active_count) > 11 * lines &&
        !bfft_length_is_rough(line->length))
        return true;
    return 2 * lines <= b->active_count && line->length >= MIN_SPREAD_LENGTH &&
           line->length > 4 * lines;
}
