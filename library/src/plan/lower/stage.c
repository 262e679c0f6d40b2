/* Deciding which steps of a stage share a pass, which are long, and where the data rests between
 * passes. It rests in the stage's own source or target where that is safe and the rules find it
 * fast, and otherwise in new work memory. */
#include "plan/lower/stage.h"

#include "plan/long/parts.h"
#include "plan/lower/meeting.h"
#include "plan/lower/shared_axis.h"
#include "plan/lower/slabs.h"

#include <string.h>

static bool share_memory(const bfft_builder *b, const bfft_field *from, const bfft_field *to)
{
    const bfft_buffer *buffers = b->graph->buffers;
    bool in_place = b->problem->transform.flags & BFFT_IN_PLACE;
    for (int i = 0; i < from->pieces.count; i++) {
        for (int j = 0; j < to->pieces.count; j++) {
            int read = from->pieces.items[i].buffer, written = to->pieces.items[j].buffer;
            if (read == written || (in_place && buffers[read].kind == BFFT_BUFFER_USER &&
                                    buffers[written].kind == BFFT_BUFFER_USER))
                return true;
        }
    }
    return false;
}

/* Whether each line leaves the stage at the addresses where it now is. */
static bool stays_put(const bfft_progress *p)
{
    return p->from.pieces.count == 1 && p->to.pieces.count == 1 &&
           bfft_pieces_match_in_place(p->from.pieces.items, p->from.shape.real, p->to.pieces.items,
                                      p->to.shape.real);
}

/* Asks the rules about a brick of the user's, unless the user has said that memory matters more. */
static bool is_slow_to_rest_in(const bfft_builder *b, const bfft_piece *piece, int line_dim)
{
    const bfft_rules *rules = bfft_rules_of(b, piece->place);
    const bfft_transform *transform = &b->problem->transform;
    bfft_rest_query query = {.element_stride =
                                 bfft_abs(piece->stride[bfft_piece_fastest_dim(piece)]),
                             .line_length = bfft_box_extent(&piece->box, line_dim),
                             .line_step_bytes = bfft_abs(piece->stride[line_dim]) *
                                                bfft_element_bytes(transform->precision, false),
                             .in_place = transform->flags & BFFT_IN_PLACE};
    return !b->request->low_memory && rules->shuns_brick &&
           rules->shuns_brick(bfft_limits_of(b, piece->place), &query);
}

/* Whether the stage's own source or target can hold the values between two passes. */
static bool can_rest_in(const bfft_builder *b, const bfft_progress *p, const bfft_field *field,
                        const bfft_shape *shape, const bfft_box *box, int next_line_dim)
{
    const bfft_piece *piece = field->pieces.items;
    if (field->pieces.count != 1 || field->shape.real != shape->real || !piece->writable ||
        piece->place != p->cell.place || !bfft_box_equal(&piece->box, box) ||
        piece->re_scale != 1 || piece->im_scale != 1)
        return false;
    if (b->graph->buffers[piece->buffer].kind == BFFT_BUFFER_USER &&
        is_slow_to_rest_in(b, piece, next_line_dim))
        return false;
    return !share_memory(b, &p->from, &p->to) || stays_put(p);
}

static bfft_status find_rest(bfft_builder *b, const bfft_progress *p, const bfft_shape *shape,
                             const bfft_cell *cell, int next_line_dim, bfft_field *rest)
{
    const bfft_field *candidates[] = {&p->to, &p->from};
    /* Data that is in work memory stays there: that is no slower, and spares the user's. */
    bool from_first = p->from.pieces.count > 0 &&
                      b->graph->buffers[p->from.pieces.items[0].buffer].kind != BFFT_BUFFER_USER;
    for (int i = 0; i < 2; i++) {
        const bfft_field *field = candidates[i ^ from_first];
        if (can_rest_in(b, p, field, shape, &cell->box, next_line_dim)) {
            bfft_piece piece = field->pieces.items[0];
            piece.user = false;
            *rest = (bfft_field){.shape = field->shape};
            rest->shape.box = shape->box;
            return bfft_pieces_add(b, &rest->pieces, &piece);
        }
    }
    bfft_piece piece;
    int64_t bytes = bfft_piece_lay_out(b, shape, &cell->box, cell->place, next_line_dim, &piece);
    BFFT_TRY(
        bfft_region_extend(b, BFFT_BUFFER_WORK, cell->place, bytes, p->rest_region, &piece.offset));
    piece.buffer = *p->rest_region;
    b->graph->buffers[piece.buffer].in_slab = b->in_slab;
    piece.offset /= bfft_shape_element_bytes(b, shape);
    *rest = (bfft_field){.shape = *shape};
    return bfft_pieces_add(b, &rest->pieces, &piece);
}

static bool is_contiguous(const bfft_pieces *pieces, int dim)
{
    for (int i = 0; i < pieces->count; i++)
        if (bfft_abs(pieces->items[i].stride[dim]) > 1 || pieces->items[i].packed.table)
            return false;
    return true;
}

static bool is_plain(const bfft_step *step)
{
    return step->line.kind != BFFT_LINE_COPY && !step->unfactored &&
           !bfft_step_is_round_trip(step) && !step->packings[0] && !step->packings[1] &&
           step->modulations[0].modulation.kind == BFFT_MODULATE_NONE &&
           step->modulations[1].modulation.kind == BFFT_MODULATE_NONE;
}

static bool is_plainly_reached(const bfft_builder *b, const bfft_pieces *pieces, bfft_side side)
{
    for (int i = 0; i < pieces->count; i++) {
        const bfft_piece *piece = &pieces->items[i];
        if (piece->format != BFFT_STORAGE_NATIVE || piece->imaginary || piece->packed.table ||
            (piece->user && b->problem->operands[side].callbacks))
            return false;
    }
    return true;
}

static bool is_long(const bfft_builder *b, const bfft_progress *p, const bfft_step *step,
                    const bfft_field *target)
{
    int dim = step->line.dim, place = p->cell.place;
    if (step->line.kind == BFFT_LINE_COPY || step->line.kind == BFFT_LINE_COUPLED ||
        step->unfactored)
        return false;
    if (bfft_step_keeps_parts_apart(b, step, &p->from.shape))
        return true;
    bfft_box lines = bfft_box_of_lines(&p->cell.box, step, BFFT_INPUT);
    bfft_line_query query = {
        .line = step->line,
        .real = p->from.shape.real,
        .round_trip = bfft_step_is_round_trip(step),
        .contiguous = !step->packings[0] && !step->packings[1] &&
                      is_contiguous(&p->from.pieces, dim) && is_contiguous(&target->pieces, dim),
        .plain = is_plain(step) && !step->windows[0].count && !step->windows[1].count &&
                 is_plainly_reached(b, &p->from.pieces, BFFT_INPUT) &&
                 is_plainly_reached(b, &target->pieces, BFFT_OUTPUT),
        .lines = bfft_box_volume_without(&lines, bfft_dim(dim))};
    return !bfft_rules_of(b, place)->takes_line(bfft_limits_of(b, place), &query);
}

/* Two steps share a pass if the rules take their plane, and no piece cuts it where the views
 * cannot. */
static bool can_pair(const bfft_builder *b, const bfft_progress *p, const bfft_stage *stage,
                     bool one_way)
{
    const bfft_rules *rules = bfft_rules_of(b, p->cell.place);
    int left = stage->step_count - p->done;
    const bfft_step *steps = &stage->steps[p->done];
    if (steps[0].leads_plane)
        return true;
    /* Where all loads must come before any store, a chain cannot be a single pass. */
    bool needs_two_passes = one_way && b->loads_first && stage->step_count == 2;
    if (!rules->takes_plane || left < 2 || p->from.pieces.count == 0 || needs_two_passes ||
        !is_plain(&steps[0]) || !is_plain(&steps[1]))
        return false;
    bfft_shape between = bfft_shape_after(&p->from.shape, &steps[0]);
    bfft_cell next = p->cell;
    next.box = bfft_box_after(&next.box, &steps[0]);
    if (bfft_meeting_fits(b, &next, &between, steps + 1, left - 1) ||
        bfft_step_keeps_parts_apart(b, &steps[0], &p->from.shape) ||
        bfft_step_keeps_parts_apart(b, &steps[1], &between))
        return false;
    int64_t kept = bfft_step_extent(&steps[0], BFFT_OUTPUT),
            given = bfft_step_extent(&steps[1], BFFT_INPUT);
    bfft_plane_query query = {
        .first = steps[0].line,
        .second = steps[1].line,
        .depth = bfft_piece_depth(p->from.pieces.items, steps[0].line.dim, steps[1].line.dim),
        .bytes = kept * given * bfft_element_bytes(b->problem->transform.precision, false)};
    return query.first.dim != query.second.dim &&
           rules->takes_plane(bfft_limits_of(b, p->cell.place), &query) &&
           bfft_pieces_span(&p->from.pieces, query.second.dim, given) &&
           (left > 2 || bfft_pieces_span(&p->to.pieces, query.first.dim, kept));
}

/* A cell's passes store straight into a peer's blocks. The chain that a long line starts must see
 * those as its own, or it would plan an exchange of which the peer knows nothing. */
static bfft_status see_as_own(bfft_builder *b, int place, const bfft_field *target,
                              bfft_field *seen)
{
    *seen = (bfft_field){.shape = target->shape};
    for (int i = 0; i < target->pieces.count; i++) {
        bfft_piece piece = target->pieces.items[i];
        piece.writable &= piece.place == place;
        piece.place = place;
        BFFT_TRY(bfft_pieces_add(b, &seen->pieces, &piece));
    }
    return BFFT_OK;
}

/* How a cell's next steps are taken: as one line or one plane, unless one of the others is set. */
typedef struct move {
    int count;
    int64_t shared_factor;
    bool meets;
    bool in_slabs;
    bfft_grid slabs;
} move;

/* Gives the first factor of the second step, if the next three should go into two planes. */
static int64_t find_shared_factor(const bfft_builder *b, const bfft_progress *p,
                                  const bfft_stage *stage, bool one_way)
{
    int left = stage->step_count - p->done;
    const bfft_step *steps = &stage->steps[p->done];
    /* In place, this cell's stores would come before the next one's loads. */
    bool too_early = one_way && b->loads_first && stage->step_count == 3 && stage->split.count > 1;
    if (!bfft_rules_of(b, p->cell.place)->shares_axes || left < 3 || p->from.pieces.count == 0 ||
        too_early || !is_plain(&steps[0]) || !is_plain(&steps[1]) || !is_plain(&steps[2]))
        return 0;
    if (left > 3 && steps[3].middle == BFFT_OP_MEET)
        return 0;
    const bfft_line *middle = &steps[1].line;
    if (!bfft_pieces_span(&p->from.pieces, middle->dim, middle->length) ||
        (left == 3 && !bfft_pieces_span(&p->to.pieces, middle->dim, middle->length)))
        return 0;
    return bfft_shared_axis_factor(b, steps, p->from.pieces.items, p->cell.place);
}

/* One slab is stored before the next is loaded. */
static bool may_end_in_slabs(const bfft_builder *b, const bfft_progress *p, bool one_way)
{
    if (one_way && b->loads_first && p->done == 0)
        return false;
    return !share_memory(b, &p->from, &p->to) || stays_put(p);
}

/* Whether the steps have a fused meeting, with a pass before it and one after it. */
static bool surrounds_meeting(const bfft_step *steps, int count)
{
    for (int i = 2; i + 2 < count; i++)
        if (steps[i].middle == BFFT_OP_MEET)
            return true;
    return false;
}

/* Takes the most steps that a slab in the cache can hold, if that is at least `fewest`. */
static bool find_slabs(const bfft_builder *b, const bfft_progress *p, const bfft_stage *stage,
                       bool one_way, int fewest, move *found)
{
    const bfft_rules *rules = bfft_rules_of(b, p->cell.place);
    if (!rules->slab_bytes)
        return false;
    move s = {.count = stage->step_count - p->done - !may_end_in_slabs(b, p, one_way),
              .in_slabs = true};
    for (; s.count >= fewest; s.count--) {
        if (bfft_meeting_is_cut(stage, p->done + s.count) ||
            (rules->slabs_surround_meetings && !surrounds_meeting(&stage->steps[p->done], s.count)))
            continue;
        if (bfft_slabs_cut(b, &p->cell, &p->from.shape, &stage->steps[p->done], s.count,
                           &s.slabs)) {
            *found = s;
            return true;
        }
    }
    return false;
}

/* A pass has segments only along its line, so no piece may cut the coupled dimension. */
static bool can_fuse_meeting(const bfft_builder *b, const bfft_progress *p, const bfft_stage *stage)
{
    int left = stage->step_count - p->done;
    const bfft_step *steps = &stage->steps[p->done];
    return bfft_meeting_fits(b, &p->cell, &p->from.shape, steps, left) &&
           bfft_pieces_span(&p->from.pieces, steps[1].line.dim, steps[1].entries[BFFT_INPUT]) &&
           (left > 3 ||
            bfft_pieces_span(&p->to.pieces, steps[1].line.dim, steps[1].entries[BFFT_OUTPUT]));
}

/* Slabs take many launches, so they are for steps that would otherwise go through memory more
 * often. */
static move choose_move(const bfft_builder *b, const bfft_progress *p, const bfft_stage *stage,
                        bool one_way)
{
    if (can_fuse_meeting(b, p, stage))
        return (move){.count = 3, .meets = true};
    move s = {.count = 1};
    if (find_slabs(b, p, stage, one_way, 3, &s))
        return s;
    if (can_pair(b, p, stage, one_way))
        return (move){.count = 2};
    int64_t factor = find_shared_factor(b, p, stage, one_way);
    if (factor)
        return (move){.count = 3, .shared_factor = factor};
    find_slabs(b, p, stage, one_way, 2, &s);
    return s;
}

static bfft_status make_task(bfft_builder *b, const bfft_progress *p, const bfft_step *steps,
                             const move *s, const bfft_field *target, bfft_task *task)
{
    int count = s->count;
    *task =
        (bfft_task){.kind = BFFT_TASK_PASSES, .source = p->from, .has_home = true, .home = p->cell};
    if (s->in_slabs || s->shared_factor) {
        BFFT_TRY(see_as_own(b, p->cell.place, target, &task->target));
        task->source.shape.format = task->target.shape.format = BFFT_STORAGE_NATIVE;
        if (s->shared_factor)
            return bfft_shared_axis_make(b, steps, s->shared_factor, task);
        BFFT_TRY(bfft_task_make_chain(b, task, steps, count));
        task->kind = BFFT_TASK_SLABS;
        task->slabs = s->slabs;
        return BFFT_OK;
    }
    if (steps->middle == BFFT_OP_MEET)
        BFFT_TRY(bfft_meeting_check_alone(b, &p->cell, &p->from.shape, steps));
    task->step_count = s->meets ? 1 : count;
    memcpy(task->steps, steps, (size_t)task->step_count * sizeof *steps);
    if (s->meets)
        task->steps[0] = bfft_meeting_fuse(steps);
    if (count == 1 && is_long(b, p, steps, target)) {
        task->kind = BFFT_TASK_LONG_LINE;
        return see_as_own(b, p->cell.place, target, &task->target);
    }
    BFFT_TRY(bfft_step_view(b, task->steps, BFFT_INPUT, &p->from, &task->source));
    return bfft_step_view(b, &task->steps[task->step_count - 1], BFFT_OUTPUT, target,
                          &task->target);
}

bfft_status bfft_stage_advance(bfft_builder *b, const bfft_stage *stage, bool one_way,
                               bfft_progress *p, bfft_task *task)
{
    const bfft_step *steps = &stage->steps[p->done];
    move s = choose_move(b, p, stage, one_way);
    int count = s.count;
    bfft_shape shape = p->from.shape;
    bfft_cell after = p->cell;
    for (int i = 0; i < count; i++) {
        shape = bfft_shape_after(&shape, &steps[i]);
        after.box = bfft_box_after(&after.box, &steps[i]);
    }
    p->done += count;
    bfft_field target = p->to;
    if (stage->rests_as_target)
        memcpy(shape.order, target.shape.order, sizeof shape.order);
    if (p->done < stage->step_count)
        BFFT_TRY(find_rest(b, p, &shape, &after, steps[count].line.dim, &target));

    BFFT_TRY(make_task(b, p, steps, &s, &target, task));
    p->from = target;
    p->cell = after;
    return BFFT_OK;
}
