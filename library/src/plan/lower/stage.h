/* Taking one local cell through the steps of a stage. */
#ifndef BFFT_PLAN_LOWER_STAGE_H
#define BFFT_PLAN_LOWER_STAGE_H

#include "plan/task.h"

typedef struct bfft_progress {
    bfft_cell cell;   /* as the data now is */
    bfft_field from;  /* where the data now is */
    bfft_field to;    /* where it leaves the stage */
    int done;         /* steps */
    int *rest_region; /* where it may rest in this turn, beside other cells; -1 until one needs that
                       */
} bfft_progress;

/* Makes the task for the cell's next steps, and moves the cell past them. With
 * `one_way`, the stage holds both the first and the last step of a chain. */
bfft_status bfft_stage_advance(bfft_builder *b, const bfft_stage *stage, bool one_way,
                               bfft_progress *p, bfft_task *task);

#endif
