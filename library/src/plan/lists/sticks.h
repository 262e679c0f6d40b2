/* A side with lists is transformed one axis after another, and each step takes only the lines that
 * lead to a listed mode. The first takes the sticks. Its results lie side by side along the
 * dimension of the second step, which looks them up, and so on. */
#ifndef BFFT_PLAN_LISTS_STICKS_H
#define BFFT_PLAN_LISTS_STICKS_H

#include "plan/field.h"
#include "problem/lists.h"

typedef struct bfft_sticks {
    bfft_side side;
    bfft_list_axes axes;
    /* For each step: how many lines it has, and their later indices as rising numbers. */
    int64_t line_counts[BFFT_MAX_DIMS];
    int64_t *lines[BFFT_MAX_DIMS];
    int64_t *slots; /* where each stick lies among all; those of a cell lie together */

    /* The first step's field has whole sticks along the first axis, and their slots along the
     * second. */
    bfft_shape shape;
    bfft_split split;
    /* The list that each cell has the sticks of. It is NULL if some stick is in several lists, so
     * that the modes must first be dealt out to the cells. */
    int *lists;
} bfft_sticks;

bfft_status bfft_sticks_find(bfft_builder *b, bfft_side side, bfft_sticks *sticks);
/* The slot of the stick with that number. */
int64_t bfft_stick_slot(const bfft_sticks *sticks, int64_t stick);
/* The slots of a cell's sticks start here, and end at the next. */
int64_t bfft_cell_first_slot(const bfft_sticks *sticks, const bfft_cell *cell);
int64_t bfft_cell_end_slot(const bfft_sticks *sticks, const bfft_cell *cell);

#endif
