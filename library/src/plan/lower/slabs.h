/* Several steps over one slab of a cell after another, so that the data between them stays in the
 * cache. */
#ifndef BFFT_PLAN_LOWER_SLABS_H
#define BFFT_PLAN_LOWER_SLABS_H

#include "plan/task.h"

/* Cuts the cell into slabs that hold whole lines of all the steps. It is false if the cell needs no
 * cutting, or no such slab fits in the cache. */
bool bfft_slabs_cut(const bfft_builder *b, const bfft_cell *cell, const bfft_shape *shape,
                    const bfft_step *steps, int step_count, bfft_grid *slabs);
/* Gives a chain for each slab of a task. */
bfft_status bfft_slabs_expand(bfft_builder *b, const bfft_task *task, bfft_tasks *parts);

#endif
