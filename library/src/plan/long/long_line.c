/* Choosing how to break up a long line. A DFT is factored, or if it has no small factor, becomes a
 * convolution. A cosine or sine transform becomes a DFT. A complex convolution within a cell is
 * factored too, and any other round trip becomes its three parts. */
#include "plan/long/long_line.h"

#include "plan/long/bluestein.h"
#include "plan/long/factor.h"
#include "plan/long/parts.h"
#include "plan/long/trig.h"
#include "plan/long/unpack.h"

/* Here the spectrum does pass through memory, in the same boxes as the multiplier. */
static bfft_status expand_round_trip(bfft_builder *b, const bfft_task *task, bfft_tasks *parts)
{
    const bfft_step *step = task->steps;
    int dim = step->line.dim;
    double growth = bfft_line_growth(b->problem, &step->line);
    bfft_step forward = {.line = step->line, .scale = 1 / growth};
    bfft_step middle = {.line = {BFFT_LINE_COPY, dim, bfft_line_output_count(&step->line)},
                        .scale = step->scale * growth,
                        .middle = step->middle,
                        .multiplier = step->multiplier,
                        .input_scale = bfft_step_input_scale(step) * growth};
    bfft_step backward = {.line = bfft_line_inverse(&step->line), .scale = 1 / growth};

    bfft_shape shape = bfft_shape_after(&task->source.shape, &forward);
    bfft_cell cell = {.box = bfft_box_with_range(&task->home.box, dim, 0, shape.box.upper[dim]),
                      .place = task->home.place};
    bfft_split split = {1, &cell};
    if (!task->has_home)
        BFFT_TRY(bfft_field_split(b, step->multiplier, &split));
    bfft_field spectrum, unscaled;
    BFFT_TRY(bfft_field_allocate(b, &shape, &split, BFFT_BUFFER_WORK, -1, &spectrum));
    BFFT_TRY(bfft_step_view(b, &middle, BFFT_INPUT, &spectrum, &unscaled));
    BFFT_TRY(bfft_tasks_add_step(b, parts, task, BFFT_TASK_LONG_LINE, &forward, &task->source,
                                 &spectrum));
    BFFT_TRY(
        bfft_tasks_add_step(b, parts, task, BFFT_TASK_POINTWISE, &middle, &unscaled, &spectrum));
    return bfft_tasks_add_step(b, parts, task, BFFT_TASK_LONG_LINE, &backward, &spectrum,
                               &task->target);
}

/* A spread line's factors must suit every active place. */
static int64_t find_first_factor(const bfft_builder *b, const bfft_task *task)
{
    bfft_limits limits =
        *bfft_limits_of(b, task->has_home ? task->home.place : b->active_places[0]);
    for (int i = 1; i < b->active_count && !task->has_home; i++)
        bfft_limits_share_factors(&limits, bfft_limits_of(b, b->active_places[i]));
    return bfft_limits_first_factor(&limits, &task->steps[0].line);
}

/* Sees the fields and the home with whole lines, so that the other files need not know of windows.
 */
static bfft_status open_windows(bfft_builder *b, const bfft_task *task, bfft_task *whole)
{
    bfft_step unscaled = task->steps[0];
    unscaled.input_scale = 1;
    *whole = *task;
    BFFT_TRY(bfft_step_view(b, &unscaled, BFFT_INPUT, &task->source, &whole->source));
    BFFT_TRY(bfft_step_view(b, &unscaled, BFFT_OUTPUT, &task->target, &whole->target));
    whole->source.shape.format = whole->target.shape.format = BFFT_STORAGE_NATIVE;
    whole->home.box = bfft_box_with_range(&task->home.box, unscaled.line.dim, 0,
                                          bfft_line_input_count(&unscaled.line));
    return BFFT_OK;
}

bfft_status bfft_long_line_expand(bfft_builder *b, const bfft_task *task, bfft_tasks *parts)
{
    if (bfft_step_is_packed(task->steps, BFFT_INPUT, &task->source) ||
        bfft_step_is_packed(task->steps, BFFT_OUTPUT, &task->target))
        return bfft_unpack_expand(b, task, parts);
    bfft_task *whole;
    BFFT_POOL_NEW(b->scratch, whole, 1);
    BFFT_TRY(open_windows(b, task, whole));
    if (bfft_step_is_round_trip(task->steps)) {
        bool is_plain = task->has_home && task->steps[0].line.kind == BFFT_LINE_FORWARD;
        int64_t factor = is_plain ? find_first_factor(b, task) : 0;
        return factor ? bfft_factor_round_trip(b, whole, factor, parts)
                      : expand_round_trip(b, whole, parts);
    }
    if (bfft_step_keeps_parts_apart(b, task->steps, &task->source.shape))
        return bfft_parts_expand(b, whole, parts);
    if (bfft_line_is_trig(&task->steps[0].line))
        return bfft_long_trig_expand(b, whole, parts);
    int64_t first_factor = find_first_factor(b, task);
    return first_factor ? bfft_factor_expand(b, whole, first_factor, parts)
                        : bfft_bluestein_expand(b, whole, parts);
}
