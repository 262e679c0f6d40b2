/* A long line of n = n1 n2 points, as two short ones and a twiddle.
 *
 * Its dimension becomes two. On the signal's side the index is j = j1 n2 + j2, and on the
 * spectrum's it is k = k1 + n1 k2, so the fields only have to be seen with other strides. Only
 * k1 <= n1 / 2 is computed for a real line; the rest of its half spectrum is a mirror image.
 */
#include "plan/long/factor.h"

#include <inttypes.h>

typedef struct factoring {
    int dim1, dim2; /* the line's own dimension, and a new one */
    int64_t n1, n2;
} factoring;

/* How an index is made of two coordinates: major * minor_extent + minor. */
typedef struct digits {
    int major, minor;
    int64_t minor_extent;
} digits;

static digits signal_digits(const factoring *factors)
{
    return (digits){factors->dim1, factors->dim2, factors->n2};
}

static digits spectrum_digits(const factoring *factors)
{
    return (digits){factors->dim2, factors->dim1, factors->n1};
}

/* The twiddle lies on the side of the second factor. */
static bfft_step first_factor_step(const factoring *factors, bfft_line_kind kind)
{
    bfft_step step = {.line = {kind, factors->dim1, factors->n1}, .scale = 1, .unfactored = true};
    bfft_modulation *twiddle = &step.modulations[!bfft_line_is_backward(&step.line)].modulation;
    *twiddle =
        (bfft_modulation){.kind = BFFT_MODULATE_TWIDDLE, .period = factors->n1 * factors->n2};
    twiddle->weight[factors->dim2] = 1;
    return step;
}

/* Adds the part [from, to) of a piece, which is part of one row of the digits, or whole rows. */
static bfft_status add_rows(bfft_builder *b, const bfft_piece *piece, int dim, digits f,
                            int64_t from, int64_t to, bfft_pieces *reshaped)
{
    if (from >= to)
        return BFFT_OK;
    bfft_box range = bfft_box_with_range(&piece->box, dim, from, to);
    bfft_piece rows = bfft_piece_clip(piece, &range);
    rows.box = bfft_box_with_range(&rows.box, f.major, from / f.minor_extent,
                                   (to - 1) / f.minor_extent + 1);
    rows.box = bfft_box_with_range(&rows.box, f.minor, from % f.minor_extent,
                                   (to - 1) % f.minor_extent + 1);
    rows.stride[f.major] = piece->stride[dim] * f.minor_extent;
    rows.stride[f.minor] = piece->stride[dim];
    rows.index_step[f.major] = piece->index_step[dim] * f.minor_extent;
    rows.index_step[f.minor] = piece->index_step[dim];
    return bfft_pieces_add(b, reshaped, &rows);
}

static bfft_status reshape_pieces(bfft_builder *b, const bfft_pieces *pieces, int dim, digits f,
                                  bfft_pieces *reshaped)
{
    *reshaped = (bfft_pieces){0};
    for (int i = 0; i < pieces->count; i++) {
        const bfft_piece *piece = &pieces->items[i];
        int64_t lower = piece->box.lower[dim], upper = piece->box.upper[dim];
        int64_t first_row = bfft_min(upper, bfft_round_up(lower, f.minor_extent));
        int64_t last_row = bfft_max(first_row, upper / f.minor_extent * f.minor_extent);
        BFFT_TRY(add_rows(b, piece, dim, f, lower, first_row, reshaped));
        BFFT_TRY(add_rows(b, piece, dim, f, first_row, last_row, reshaped));
        BFFT_TRY(add_rows(b, piece, dim, f, last_row, upper, reshaped));
    }
    return BFFT_OK;
}

static bfft_status reshape_field(bfft_builder *b, const bfft_field *field, const factoring *factors,
                                 digits f, bfft_field *reshaped)
{
    bfft_shape shape = field->shape;
    shape.ndim++;
    shape.box.upper[factors->dim1] = factors->n1;
    shape.box.upper[factors->dim2] = factors->n2;
    shape.axis_of[factors->dim2] = shape.axis_of[factors->dim1];
    for (int i = 0, count = 0; i < BFFT_BOX_DIMS; i++) {
        int dim = field->shape.order[i];
        if (dim == factors->dim1) {
            shape.order[count++] = f.major;
            shape.order[count++] = f.minor;
        } else if (dim != factors->dim2) {
            shape.order[count++] = dim;
        }
    }
    reshaped->shape = shape;
    return reshape_pieces(b, &field->pieces, factors->dim1, f, &reshaped->pieces);
}

static bfft_step_modulation reshape_modulation(bfft_step_modulation by, int dim, digits f)
{
    int64_t weight = by.modulation.weight[dim];
    by.modulation.weight[f.major] = weight * f.minor_extent;
    by.modulation.weight[f.minor] = weight;
    return by;
}

bfft_status bfft_half_spectrum_weigh(bfft_builder *b, const bfft_pieces *pieces,
                                     const bfft_line *line, bfft_pieces *weighed)
{
    /* All but the modes 0 and n / 2 stand for their conjugates too. */
    const int64_t edges[] = {0, 1, (line->length + 1) / 2, line->length / 2 + 1};
    *weighed = (bfft_pieces){0};
    for (int i = 0; i < pieces->count; i++) {
        for (int range = 0; range < 3; range++) {
            bfft_piece piece = pieces->items[i];
            piece.re_scale *= range == 1 ? 2 : 1;
            piece.im_scale *= range == 1 ? 2 : 0;
            BFFT_TRY(bfft_pieces_add_range(b, weighed, &piece, line->dim, edges[range],
                                           edges[range + 1]));
        }
    }
    return BFFT_OK;
}

/* Mode (k1, k2) is the conjugate of mode (n1 - k1, n2 - 1 - k2). The rows k1 = 0 and n1 / 2 are
 * their own images: half of each is dropped by R2C, and counted twice by C2R. */
static bfft_status reshape_half_spectrum(bfft_builder *b, const bfft_field *field,
                                         const bfft_line *line, const factoring *factors, digits f,
                                         bfft_field *reshaped)
{
    int dim1 = factors->dim1;
    int64_t n1 = factors->n1;
    BFFT_TRY(reshape_field(b, field, factors, f, reshaped));
    bfft_pieces all = reshaped->pieces, edges = all, mirrored = {0};
    if (line->kind == BFFT_LINE_C2R) {
        bfft_pieces weighed;
        BFFT_TRY(bfft_half_spectrum_weigh(b, &field->pieces, line, &weighed));
        BFFT_TRY(reshape_pieces(b, &weighed, dim1, f, &edges));
    }
    reshaped->shape.box.upper[dim1] = n1 / 2 + 1;
    reshaped->pieces = (bfft_pieces){0};
    for (int i = 0; i < edges.count; i++) {
        BFFT_TRY(bfft_pieces_add_range(b, &reshaped->pieces, &edges.items[i], dim1, 0, 1));
        BFFT_TRY(bfft_pieces_add_range(b, &reshaped->pieces, &edges.items[i], dim1, (n1 + 1) / 2,
                                       n1 / 2 + 1));
    }
    for (int i = 0; i < all.count; i++) {
        BFFT_TRY(bfft_pieces_add_range(b, &reshaped->pieces, &all.items[i], dim1, 1, (n1 + 1) / 2));
        BFFT_TRY(bfft_pieces_add_range(b, &mirrored, &all.items[i], dim1, n1 / 2 + 1, n1));
    }
    for (int i = 0; i < mirrored.count; i++) {
        bfft_piece *piece = &mirrored.items[i];
        bfft_piece_reverse(piece, dim1, n1);
        bfft_piece_reverse(piece, factors->dim2, factors->n2 - 1);
        piece->im_scale *= -1;
        BFFT_TRY(bfft_pieces_add(b, &reshaped->pieces, piece));
    }
    return BFFT_OK;
}

/* Each step gets a stage of its own, on a split in which its lines are whole. */
static bfft_status make_spread_stages(bfft_builder *b, const bfft_step *steps, bfft_task *chain)
{
    bfft_stage *stages;
    BFFT_POOL_NEW(b->scratch, stages, 2);
    bfft_shape shape = chain->source.shape;
    for (int i = 0; i < 2; i++) {
        stages[i].spread =
            !steps[i].unfactored && bfft_line_must_spread(b, &shape.box, &steps[i].line);
        stages[i].steps[stages[i].step_count++] = steps[i];
        BFFT_TRY(bfft_split_evenly(
            b, &shape.box, stages[i].spread ? 0 : bfft_dim(steps[i].line.dim), &stages[i].split));
        shape = bfft_shape_after(&shape, &steps[i]);
    }
    chain->stages = stages;
    chain->stage_count = 2;
    return BFFT_OK;
}

/* Within one cell, both steps share a stage. */
static bfft_status make_home_stage(bfft_builder *b, const bfft_step *steps,
                                   const factoring *factors, bfft_task *chain)
{
    bfft_stage *stage;
    BFFT_POOL_NEW(b->scratch, stage, 1);
    stage->rests_as_target = bfft_line_is_backward(&steps[0].line);
    for (; stage->step_count < 2; stage->step_count++)
        stage->steps[stage->step_count] = steps[stage->step_count];
    chain->home.box.upper[factors->dim1] = chain->source.shape.box.upper[factors->dim1];
    chain->home.box.upper[factors->dim2] = factors->n2;
    chain->stages = stage;
    chain->stage_count = 1;
    return bfft_split_of_cell(b, chain->home, &stage->split);
}

/* A phase that is linear in the index is a product of one for each digit. So it needs no table as
 * long as the line: each step applies the share of its own digit. Only forward lines have one. */
static void share_out_phases(bfft_step *along1, bfft_step *along2)
{
    int dim1 = along1->line.dim, dim2 = along2->line.dim;
    bfft_step_modulation *before = &along1->modulations[BFFT_INPUT],
                         *after = &along2->modulations[BFFT_OUTPUT];
    if (before->linear && before->modulation.weight[dim2]) {
        along2->modulations[BFFT_INPUT] = *before;
        along2->modulations[BFFT_INPUT].modulation.origin = 0;
        along2->modulations[BFFT_INPUT].modulation.weight[dim1] = 0;
        before->modulation.weight[dim2] = 0;
    }
    /* The first step's results already have the twiddle, which takes their share in. */
    if (after->linear && after->modulation.weight[dim1]) {
        bfft_modulation *twiddle = &along1->modulations[BFFT_OUTPUT].modulation;
        twiddle->weight[dim2] =
            2 * after->modulation.period / (along1->line.length * along2->line.length);
        twiddle->period = 2 * after->modulation.period;
        twiddle->origin = after->modulation.weight[dim1];
        after->modulation.weight[dim1] = 0;
    }
}

static bfft_status make_chain(bfft_builder *b, const bfft_task *task, const factoring *factors,
                              bfft_task *chain)
{
    const bfft_step *step = task->steps;
    const bfft_field *source = &task->source, *target = &task->target;
    const bfft_line *line = &step->line;
    digits signal = signal_digits(factors), spectrum = spectrum_digits(factors);
    /* The backward transform is the forward one in reverse, so its passes are as well aligned. */
    bool backward = bfft_line_is_backward(line);
    digits in = backward ? spectrum : signal, out = backward ? signal : spectrum;
    *chain = (bfft_task){.kind = BFFT_TASK_CHAIN, .has_home = task->has_home, .home = task->home};
    if (line->kind == BFFT_LINE_C2R)
        BFFT_TRY(reshape_half_spectrum(b, source, line, factors, spectrum, &chain->source));
    else
        BFFT_TRY(reshape_field(b, source, factors, in, &chain->source));
    if (line->kind == BFFT_LINE_R2C)
        BFFT_TRY(reshape_half_spectrum(b, target, line, factors, spectrum, &chain->target));
    else
        BFFT_TRY(reshape_field(b, target, factors, out, &chain->target));

    bfft_line_kind complex_kind = backward ? BFFT_LINE_BACKWARD : BFFT_LINE_FORWARD;
    bfft_step along1 = first_factor_step(factors, line->kind);
    bfft_step along2 = {.line = {complex_kind, factors->dim2, factors->n2}, .scale = 1};
    bfft_step steps[2] = {backward ? along2 : along1, backward ? along1 : along2};
    steps[0].modulations[0] = reshape_modulation(step->modulations[0], line->dim, in);
    steps[1].modulations[1] = reshape_modulation(step->modulations[1], line->dim, out);
    steps[1].scale = step->scale;
    share_out_phases(&steps[0], &steps[1]);
    return task->has_home ? make_home_stage(b, steps, factors, chain)
                          : make_spread_stages(b, steps, chain);
}

static bfft_status find_factoring(const bfft_task *task, int64_t n1, factoring *factors)
{
    const bfft_line *line = &task->steps[0].line;
    const bfft_shape *shape = &task->source.shape;
    *factors = (factoring){line->dim, shape->ndim, n1, line->length / n1};
    if (shape->ndim == BFFT_BOX_DIMS - 1)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED, "axis %d needs too many factors",
                         shape->axis_of[line->dim]);
    return BFFT_OK;
}

static bfft_status record_factors(bfft_builder *b, const bfft_task *task, int64_t n1)
{
    const bfft_line *line = &task->steps[0].line;
    return bfft_choice_add(b, "axis %d: %" PRId64 " = %" PRId64 " x %" PRId64 ", because %s",
                           task->source.shape.axis_of[line->dim], line->length, n1,
                           line->length / n1,
                           task->has_home ? "its lines are too long or too few for one kernel"
                                          : "there are too few lines for the devices");
}

bfft_status bfft_factor_make_chain(bfft_builder *b, const bfft_task *task, int64_t n1,
                                   bfft_task *chain)
{
    factoring factors;
    BFFT_TRY(find_factoring(task, n1, &factors));
    return make_chain(b, task, &factors, chain);
}

bfft_status bfft_factor_expand(bfft_builder *b, const bfft_task *task, int64_t n1,
                               bfft_tasks *parts)
{
    BFFT_TRY(record_factors(b, task, n1));
    BFFT_TRY(bfft_tasks_add(b, parts, task));
    return bfft_factor_make_chain(b, task, n1, &parts->items[parts->count - 1]);
}

/* Whether strided lines make their round trip where they lie, as those of a factor's factor do. */
static bool can_stay_in_place(const bfft_task *task)
{
    const bfft_piece *from = task->source.pieces.items, *to = task->target.pieces.items;
    return task->source.pieces.count == 1 && task->target.pieces.count == 1 && from->writable &&
           to->writable && !from->user && !to->user && from->buffer == to->buffer &&
           !task->source.shape.real && !task->target.shape.real &&
           bfft_box_equal(&to->box, &task->home.box) &&
           bfft_pieces_match_in_place(from, false, to, false) &&
           bfft_piece_fastest_dim(to) != task->steps[0].line.dim;
}

/* Gives the source, the work memory between the passes, the target, and the multiplier. The work
 * memory has the spectrum's order, so that the middle pass reads it as it does the multiplier. */
static bfft_status make_round_trip_fields(bfft_builder *b, const bfft_task *task,
                                          const factoring *factors, const bfft_cell *home,
                                          bfft_field fields[4])
{
    digits signal = signal_digits(factors), spectrum = spectrum_digits(factors);
    BFFT_TRY(reshape_field(b, &task->source, factors, signal, &fields[0]));
    BFFT_TRY(reshape_field(b, &task->target, factors, signal, &fields[2]));
    bfft_field multiplier = {.shape = task->source.shape};
    multiplier.shape.real = task->steps[0].multiplier->shape.real;
    BFFT_TRY(bfft_pieces_add_within(b, &multiplier.pieces, &task->steps[0].multiplier->pieces,
                                    &task->home.box));
    BFFT_TRY(reshape_field(b, &multiplier, factors, spectrum, &fields[3]));
    fields[1] = fields[2];
    if (can_stay_in_place(task))
        return BFFT_OK;
    bfft_shape shape = fields[3].shape;
    shape.real = false;
    bfft_split split;
    BFFT_TRY(bfft_split_of_cell(b, *home, &split));
    return bfft_field_allocate(b, &shape, &split, BFFT_BUFFER_WORK, factors->dim2, &fields[1]);
}

/* The lines of the second factor give whole runs of the spectrum. So they make the round trip, and
 * the spectrum never lies in memory. */
bfft_status bfft_factor_round_trip(bfft_builder *b, const bfft_task *task, int64_t n1,
                                   bfft_tasks *parts)
{
    const bfft_step *step = task->steps;
    factoring factors;
    BFFT_TRY(record_factors(b, task, n1));
    BFFT_TRY(find_factoring(task, n1, &factors));
    bfft_cell home = task->home;
    home.box.upper[factors.dim1] = n1;
    home.box.upper[factors.dim2] = factors.n2;
    bfft_field *fields;
    bfft_step *steps;
    BFFT_POOL_NEW(b->scratch, fields, 4);
    BFFT_POOL_NEW(b->scratch, steps, 3);
    BFFT_TRY(make_round_trip_fields(b, task, &factors, &home, fields));

    steps[0] = first_factor_step(&factors, BFFT_LINE_FORWARD);
    steps[0].modulations[BFFT_INPUT] =
        reshape_modulation(step->modulations[BFFT_INPUT], factors.dim1, signal_digits(&factors));
    steps[0].input_scale = step->input_scale;
    steps[1] = (bfft_step){.line = {BFFT_LINE_FORWARD, factors.dim2, factors.n2},
                           .scale = 1,
                           .middle = step->middle,
                           .multiplier = &fields[3]};
    steps[2] = first_factor_step(&factors, BFFT_LINE_BACKWARD);
    steps[2].modulations[BFFT_OUTPUT] =
        reshape_modulation(step->modulations[BFFT_OUTPUT], factors.dim1, signal_digits(&factors));
    steps[2].scale = step->scale;
    for (int i = 0; i < 3; i++) {
        BFFT_TRY(bfft_tasks_add(b, parts, task));
        bfft_task *part = &parts->items[parts->count - 1];
        part->source = fields[i > 0];
        part->target = fields[1 + (i == 2)];
        part->home = home;
        BFFT_TRY(bfft_task_make_chain(b, part, &steps[i], 1));
    }
    return BFFT_OK;
}
