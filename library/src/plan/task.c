/* Making tasks. They are filled where they lie, since they are large and the stack is small. */
#include "plan/task.h"

#include <string.h>

bfft_status bfft_task_make_chain(bfft_builder *b, bfft_task *task, const bfft_step *steps,
                                 int count)
{
    bfft_stage *stage;
    BFFT_POOL_NEW(b->scratch, stage, 1);
    memcpy(stage->steps, steps, (size_t)count * sizeof *steps);
    stage->step_count = count;
    task->kind = BFFT_TASK_CHAIN;
    task->stages = stage;
    task->stage_count = 1;
    return bfft_split_of_cell(b, task->home, &stage->split);
}

bfft_status bfft_tasks_add_step(bfft_builder *b, bfft_tasks *tasks, const bfft_task *parent,
                                bfft_task_kind kind, const bfft_step *step,
                                const bfft_field *source, const bfft_field *target)
{
    BFFT_TRY(bfft_tasks_add(b, tasks, parent));
    bfft_task *task = &tasks->items[tasks->count - 1];
    task->kind = kind;
    task->source = *source;
    task->target = *target;
    task->step_count = 1;
    task->steps[0] = *step;
    return BFFT_OK;
}
