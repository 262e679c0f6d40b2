/* Making the task for several steps within one cell. */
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
