/* A task is a piece of planning that is yet to be done: turning one field into another.
 *
 * Planning is recursive, since a long line becomes a chain of stages, whose lines may be long
 * again. Only lower/chain.c recurses. The other parts each take one step, and hand back tasks for
 * the rest. */
#ifndef BFFT_PLAN_TASK_H
#define BFFT_PLAN_TASK_H

#include "geometry/grid.h"
#include "plan/step.h"

typedef enum bfft_task_kind {
    BFFT_TASK_PASSES,    /* one or two steps that a kernel takes, on the lines of `home` */
    BFFT_TASK_POINTWISE, /* a step with no line, on each piece */
    BFFT_TASK_LONG_LINE, /* one step that no kernel takes */
    BFFT_TASK_SLABS,     /* one stage, on each slab of `home` in turn */
    BFFT_TASK_CHAIN      /* stages, and the links between them */
} bfft_task_kind;

typedef struct bfft_task {
    bfft_task_kind kind;
    bfft_field source, target;
    /* The task lies within the cell `home`. If not, all ranks plan it together. */
    bool has_home;
    bfft_cell home;
    bool setup; /* its nodes run once, when the plan is made */

    int step_count;
    bfft_step steps[2];
    int stage_count;
    const bfft_stage *stages;
    bfft_grid slabs;
} bfft_task;

/* Tasks in the order in which their nodes run. */
typedef struct bfft_tasks {
    int count;
    bfft_task *items;
} bfft_tasks;

/* Makes a task that has a home into a chain of one stage, with these steps. */
bfft_status bfft_task_make_chain(bfft_builder *b, bfft_task *task, const bfft_step *steps,
                                 int count);

static inline bfft_status bfft_tasks_add(bfft_builder *b, bfft_tasks *tasks, const bfft_task *task)
{
    BFFT_POOL_APPEND(b->scratch, tasks->items, tasks->count, *task);
    return BFFT_OK;
}

/* Adds a task of one step, which has the same home as `parent`. */
bfft_status bfft_tasks_add_step(bfft_builder *b, bfft_tasks *tasks, const bfft_task *parent,
                                bfft_task_kind kind, const bfft_step *step,
                                const bfft_field *source, const bfft_field *target);

#endif
