/* Three steps in two passes. The middle step's line is factored, and each factor makes a plane with
 * its neighbour. */
#ifndef BFFT_PLAN_LOWER_SHARED_AXIS_H
#define BFFT_PLAN_LOWER_SHARED_AXIS_H

#include "plan/task.h"

/* Gives the first factor of the middle line, or 0 if the rules take no such pair of planes. The
 * piece shows how the steps' data lies. */
int64_t bfft_shared_axis_factor(const bfft_builder *b, const bfft_step *steps,
                                const bfft_piece *piece, int place);
/* Makes a chain of a task that has its fields and its home. */
bfft_status bfft_shared_axis_make(bfft_builder *b, const bfft_step *steps, int64_t n1,
                                  bfft_task *task);

#endif
