/* Sides that are stored as lists of modes. A list may be as large as its data, so it stays on its
 * rank. The others learn only its runs, of which a sphere has two in each stick.
 *
 * The ranks take these steps in order, and add up the counts and join the runs between them. */
#ifndef BFFT_PROBLEM_LISTS_H
#define BFFT_PROBLEM_LISTS_H

#include "base/pool.h"
#include "problem/problem.h"

/* The most modes of a list. An entry of a table has 32 bits, one for its sign and one for a flag.
 */
#define BFFT_MAX_LISTED (INT64_C(1) << 30)

/* Checks that the side may have lists at all. */
bfft_status bfft_lists_check_side(const bfft_transform *transform, bfft_side side);
/* Checks that the side may have this list, and gives the brick that stands for it. */
bfft_status bfft_list_brick(const bfft_transform *transform, bfft_side side, const bfft_list *list,
                            bfft_brick *brick);
/* The axis along which such a brick counts its modes. */
int bfft_list_brick_axis(const bfft_transform *transform);
/* Checks the indices of the lists that are known here. For each axis, it adds the runs that they
 * would have along it to `counts`. */
bfft_status bfft_lists_count_runs(const bfft_problem *problem, int64_t counts[BFFT_MAX_DIMS]);
/* Picks the stick axis by the counts of all ranks, and finds the runs of the lists known here. */
bfft_status bfft_lists_find_runs(bfft_problem *problem, const int64_t counts[BFFT_MAX_DIMS],
                                 bfft_pool *pool);
/* Sorts the runs of all ranks, and checks that no mode is in two. bfft_problem_complete calls it.
 */
bfft_status bfft_lists_check(bfft_problem *problem, bfft_side side);

/* The transformed axes of a side with lists, in the order in which its input is transformed: the
 * stick axis first, and a halved one last. A mode's key counts through them with the first as the
 * fastest, and a stick's number is the key of its modes over the length of a stick. */
typedef struct bfft_list_axes {
    int count;
    int axes[BFFT_MAX_DIMS];
    int64_t extents[BFFT_MAX_DIMS];
    int columns[BFFT_MAX_DIMS]; /* where each is among the indices of a mode */
} bfft_list_axes;

bfft_list_axes bfft_list_axes_of(const bfft_transform *transform, bfft_side side, int stick_axis);
/* The key of mode `index` of a list whose indices have been checked. */
int64_t bfft_list_key(const bfft_list_axes *axes, const bfft_list *list, int64_t index);
/* Orders two keys, or two numbers of sticks, for qsort and bsearch. */
int bfft_compare_keys(const void *left, const void *right);
/* The run that has the mode with that key, or NULL. */
const bfft_run *bfft_listing_find(const bfft_listing *listing, const bfft_list_axes *axes,
                                  int64_t key);

#endif
