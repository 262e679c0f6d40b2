/* A long line with no factor that fits in a kernel, as a convolution of a length that has many.
 *
 * With the chirp c(j) = exp(-pi i j^2 / n), X(k) = c(k) * the sum over j of x(j) c(j) / c(k - j).
 * The kernel wraps round, with the negative k - j at its end. Its spectrum is made by set-up nodes,
 * and is split over the places like the data.
 */
#include "plan/long/bluestein.h"

#include "plan/long/factor.h"

#include <inttypes.h>

static int64_t next_smooth_length(int64_t least)
{
    int64_t best = INT64_MAX;
    /* The power of two keeps rows aligned, whichever way the length is factored. */
    for (int64_t fives = 16; fives < 16 * least; fives *= 5) {
        for (int64_t threes = fives; threes < 16 * least; threes *= 3) {
            int64_t length = threes;
            while (length < least)
                length *= 2;
            best = bfft_min(best, length);
        }
    }
    return best;
}

static bfft_status split_line(bfft_builder *b, const bfft_task *task, const bfft_box *box,
                              bfft_split *split)
{
    return task->has_home
               ? bfft_split_of_cell(b, (bfft_cell){.box = *box, .place = task->home.place}, split)
               : bfft_split_evenly(b, box, ~bfft_dim(task->steps[0].line.dim), split);
}

/* The kernel is filled from k - j = 1 - n on. This sees each value at its own position. */
static bfft_status wrap_round(bfft_builder *b, bfft_field *kernel, const bfft_line *line, int64_t m)
{
    bfft_pieces filled = kernel->pieces;
    kernel->pieces = (bfft_pieces){0};
    for (int i = 0; i < 2 * filled.count; i++) {
        bfft_piece piece = filled.items[i / 2];
        int64_t shift = 1 - line->length + i % 2 * m;
        piece.box.lower[line->dim] += shift;
        piece.box.upper[line->dim] += shift;
        BFFT_TRY(bfft_pieces_add_range(b, &kernel->pieces, &piece, line->dim, 0, m));
    }
    return BFFT_OK;
}

static bfft_status add_kernel_spectrum(bfft_builder *b, const bfft_task *task,
                                       const bfft_shape *data, int64_t m, bfft_field *spectrum,
                                       bfft_tasks *parts)
{
    const bfft_line *line = &task->steps[0].line;
    int dim = line->dim;
    bfft_shape shape = *data;
    shape.real = false;
    shape.box = bfft_box_make(0, NULL, NULL);
    bfft_box stored = bfft_box_with_range(&shape.box, dim, 0, 2 * line->length - 1);
    shape.box.upper[dim] = m;

    bfft_split split;
    bfft_field kernel;
    BFFT_TRY(split_line(b, task, &shape.box, &split));
    BFFT_TRY(bfft_field_allocate(b, &shape, &split, BFFT_BUFFER_CONSTANT, -1, spectrum));
    BFFT_TRY(split_line(b, task, &stored, &split));
    BFFT_TRY(bfft_field_allocate(b, &shape, &split, BFFT_BUFFER_SETUP, -1, &kernel));
    for (int i = 0; i < kernel.pieces.count; i++) {
        const bfft_piece *piece = &kernel.pieces.items[i];
        if (!bfft_is_local(b, piece->place))
            continue;
        bfft_chirp_fill fill = {.buffer = piece->buffer,
                                .ndim = 1,
                                .extent = {bfft_box_extent(&piece->box, dim)},
                                .weight = {1},
                                .origin = piece->box.lower[dim] - (line->length - 1),
                                .length = line->length,
                                .conjugate = !bfft_line_is_backward(line)};
        BFFT_POOL_APPEND(b->kept, b->graph->fills, b->graph->fill_count, fill);
    }

    BFFT_TRY(wrap_round(b, &kernel, line, m));

    bfft_step step = {.line = {BFFT_LINE_FORWARD, dim, m}, .scale = 1 / (double)m};
    BFFT_TRY(bfft_tasks_add_step(b, parts, task, BFFT_TASK_LONG_LINE, &step, &kernel, spectrum));
    parts->items[parts->count - 1].home.box = shape.box;
    parts->items[parts->count - 1].setup = true;
    return BFFT_OK;
}

/* All chunks and cells of a place share one spectrum. */
static bfft_status find_home_spectrum(bfft_builder *b, const bfft_task *task,
                                      const bfft_shape *data, int64_t m, int *buffer,
                                      bfft_tasks *parts)
{
    const bfft_line *line = &task->steps[0].line;
    bfft_kernel_spectrum wanted = {task->home.place, -1, line->length, bfft_line_is_backward(line)};
    for (int i = 0; i < b->spectrum_count; i++) {
        const bfft_kernel_spectrum *made = &b->spectra[i];
        *buffer = made->buffer;
        if (made->place == wanted.place && made->length == wanted.length &&
            made->backward == wanted.backward)
            return BFFT_OK;
    }
    bfft_field spectrum;
    BFFT_TRY(add_kernel_spectrum(b, task, data, m, &spectrum, parts));
    *buffer = wanted.buffer = spectrum.pieces.items[0].buffer;
    BFFT_POOL_APPEND(b->scratch, b->spectra, b->spectrum_count, wanted);
    return BFFT_OK;
}

/* The table starts at position `first`. */
static bfft_step_modulation table_modulation(int buffer, int dim, int64_t first)
{
    bfft_step_modulation by = {
        .modulation = {.kind = BFFT_MODULATE_TABLE, .origin = -first, .buffer = buffer}};
    by.modulation.weight[dim] = 1;
    return by;
}

static bfft_step_modulation chirp_modulation(const bfft_line *line)
{
    bfft_step_modulation by = {.modulation = {.kind = BFFT_MODULATE_TABLE, .period = line->length},
                               .chirp = true,
                               .conjugate = bfft_line_is_backward(line)};
    by.modulation.weight[line->dim] = 1;
    return by;
}

/* A spread line's next pass is on another split than the spectrum, so the product is a pass. */
static bfft_status multiply_in_place(bfft_builder *b, const bfft_task *task, const bfft_field *data,
                                     const bfft_field *spectrum, int dim, bfft_tasks *parts)
{
    for (int i = 0; i < data->pieces.count; i++) {
        bfft_piece *piece = &data->pieces.items[i];
        if (!bfft_is_local(b, piece->place))
            continue;
        const bfft_piece *table = &spectrum->pieces.items[i];
        bfft_step multiply = {
            .line = {.kind = BFFT_LINE_COPY},
            .modulations = {table_modulation(table->buffer, dim, table->box.lower[dim])},
            .scale = 1};
        bfft_field part = {data->shape, {1, piece}};
        BFFT_TRY(bfft_tasks_add_step(b, parts, task, BFFT_TASK_PASSES, &multiply, &part, &part));
        bfft_task *added = &parts->items[parts->count - 1];
        added->has_home = true;
        added->home = (bfft_cell){.box = piece->box, .place = piece->place};
    }
    return BFFT_OK;
}

/* Within a cell the convolution is a round trip, whose multiplier is the same for all lines. */
static bfft_status add_round_trip(bfft_builder *b, const bfft_task *task, const bfft_field *from,
                                  const bfft_field *to, bfft_tasks *parts)
{
    const bfft_line *line = &task->steps[0].line;
    int64_t m = from->shape.box.upper[line->dim];
    bfft_piece table = {.box = bfft_box_with_range(&task->home.box, line->dim, 0, m),
                        .place = task->home.place,
                        .re_scale = 1,
                        .im_scale = 1};
    table.stride[line->dim] = 1;
    bfft_field *spectrum;
    BFFT_POOL_NEW(b->scratch, spectrum, 1);
    spectrum->shape = from->shape;
    spectrum->shape.real = false;
    BFFT_TRY(find_home_spectrum(b, task, &spectrum->shape, m, &table.buffer, parts));
    BFFT_TRY(bfft_pieces_add(b, &spectrum->pieces, &table));
    bfft_step step = {.line = {BFFT_LINE_FORWARD, line->dim, m},
                      .modulations = {chirp_modulation(line), chirp_modulation(line)},
                      .scale = task->steps[0].scale,
                      .middle = BFFT_OP_MULTIPLY,
                      .multiplier = spectrum};
    return bfft_tasks_add_step(b, parts, task, BFFT_TASK_LONG_LINE, &step, from, to);
}

bfft_status bfft_bluestein_expand(bfft_builder *b, const bfft_task *task, bfft_tasks *parts)
{
    const bfft_step *step = task->steps;
    const bfft_field *source = &task->source, *target = &task->target;
    const bfft_line *line = &step->line;
    int dim = line->dim;
    int64_t n = line->length, m = next_smooth_length(2 * n - 1);
    BFFT_TRY(bfft_choice_add(
        b, "axis %d: %" PRId64 " as a convolution of %" PRId64 ", because it has no small factor",
        source->shape.axis_of[dim], n, m));

    bfft_field from = *source, to = *target, middle, spectrum;
    from.shape.box.upper[dim] = to.shape.box.upper[dim] = m;
    if (line->kind == BFFT_LINE_C2R)
        BFFT_TRY(bfft_half_spectrum_weigh(b, &source->pieces, line, &from.pieces));
    if (task->has_home)
        return add_round_trip(b, task, &from, &to, parts);

    bfft_shape shape = from.shape;
    shape.real = false;
    bfft_split split;
    BFFT_TRY(split_line(b, task, &shape.box, &split));
    BFFT_TRY(bfft_field_allocate(b, &shape, &split, BFFT_BUFFER_WORK, -1, &middle));
    BFFT_TRY(add_kernel_spectrum(b, task, &shape, m, &spectrum, parts));
    bfft_step forward = {.line = {BFFT_LINE_FORWARD, dim, m}, .scale = 1};
    bfft_step backward = {.line = {BFFT_LINE_BACKWARD, dim, m}, .scale = step->scale};
    forward.modulations[0] = backward.modulations[1] = chirp_modulation(line);
    BFFT_TRY(bfft_tasks_add_step(b, parts, task, BFFT_TASK_LONG_LINE, &forward, &from, &middle));
    BFFT_TRY(multiply_in_place(b, task, &middle, &spectrum, dim, parts));
    return bfft_tasks_add_step(b, parts, task, BFFT_TASK_LONG_LINE, &backward, &middle, &to);
}
