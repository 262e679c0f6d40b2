/* Measuring bricks, and checking that the user's tile their field. */
#ifndef BFFT_PROBLEM_BRICKS_H
#define BFFT_PROBLEM_BRICKS_H

#include "base/pool.h"
#include "problem/problem.h"

static inline bfft_box bfft_brick_box(const bfft_brick *brick, int ndim)
{
    return bfft_box_make(ndim, brick->lower, brick->upper);
}

/* The brick with its box widened by the operand's ghosts: all that its buffer holds. */
bfft_brick bfft_brick_with_ghosts(const bfft_transform *transform, bfft_side side,
                                  const bfft_brick *brick);
/* Dense strides that leave room for the operand's ghosts. */
void bfft_brick_set_dense_with_ghosts(const bfft_transform *transform, bfft_side side,
                                      bfft_brick *brick, const int *order);
/* Dense strides. `order` lists all of a box's dimensions from the slowest; NULL is C order. */
void bfft_brick_set_dense(bfft_brick *brick, int ndim, const int *order);
/* Counts elements from the lowest address to just past the highest. It is -1 if that is absurdly
 * many. */
int64_t bfft_brick_span(const bfft_brick *brick, int ndim);
/* How many of those lie below the element `lower`, where negative strides put them. */
int64_t bfft_brick_reach_below(const bfft_brick *brick, int ndim);
bool bfft_brick_strides_nest(const bfft_brick *brick, int ndim, int *culprit);

typedef struct bfft_brick_name {
    char text[64];
} bfft_brick_name;

/* "input brick 1 of rank 3". */
bfft_brick_name bfft_brick_name_of(const bfft_problem *problem, bfft_side side, int index);

/* Also fills in the strides that were left as 0. Those that stand for lists need not tile. */
bfft_status bfft_bricks_check_added(bfft_problem *problem, bfft_side side, bfft_pool *pool);
bfft_status bfft_bricks_check_in_place(const bfft_problem *problem);

#endif
