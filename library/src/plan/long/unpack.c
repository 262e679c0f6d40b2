/* A copy fills the whole lines before the transform, or empties them after it. */
#include "plan/long/unpack.h"

/* Makes the copy for one side, and gives the line the work memory as that side. */
static bfft_status make_copy(bfft_builder *b, const bfft_task *task, bfft_side side,
                             bfft_task *line, bfft_task *copy)
{
    bfft_step unscaled = task->steps[0];
    unscaled.input_scale = 1;
    bfft_field *end = side == BFFT_INPUT ? &line->source : &line->target, packed, whole;
    BFFT_TRY(bfft_step_view(b, &unscaled, side, end, &packed));
    bfft_cell cell = task->home;
    cell.box = bfft_box_of_lines(&cell.box, &unscaled, side);
    packed.shape.format = BFFT_STORAGE_NATIVE;
    BFFT_TRY(bfft_field_allocate(b, &packed.shape, &(bfft_split){1, &cell}, BFFT_BUFFER_WORK, -1,
                                 &whole));
    *copy = (bfft_task){.kind = BFFT_TASK_PASSES,
                        .source = side == BFFT_INPUT ? packed : whole,
                        .target = side == BFFT_INPUT ? whole : packed,
                        .has_home = true,
                        .home = cell,
                        .step_count = 1,
                        .steps = {bfft_copy_step()}};
    *end = whole;
    line->steps[0].packings[side] = NULL;
    if (side == BFFT_INPUT)
        line->home = cell;
    return BFFT_OK;
}

bfft_status bfft_unpack_expand(bfft_builder *b, const bfft_task *task, bfft_tasks *parts)
{
    bfft_task *made;
    BFFT_POOL_NEW(b->scratch, made, 3);
    made[1] = *task;
    bool loads = bfft_step_is_packed(task->steps, BFFT_INPUT, &task->source),
         stores = bfft_step_is_packed(task->steps, BFFT_OUTPUT, &task->target);
    if (loads)
        BFFT_TRY(make_copy(b, task, BFFT_INPUT, &made[1], &made[0]));
    if (stores)
        BFFT_TRY(make_copy(b, task, BFFT_OUTPUT, &made[1], &made[2]));
    for (int i = !loads; i < 2 + stores; i++)
        BFFT_TRY(bfft_tasks_add(b, parts, &made[i]));
    return BFFT_OK;
}
