/* A meeting shares a pass with the steps on either side of it, or else goes through memory. */
#ifndef BFFT_PLAN_LOWER_MEETING_H
#define BFFT_PLAN_LOWER_MEETING_H

#include "plan/step.h"

/* Whether the first of `count` steps leads to a meeting, and a kernel takes all three. The cell and
 * the shape are those before the steps. */
bool bfft_meeting_fits(const bfft_builder *b, const bfft_cell *cell, const bfft_shape *shape,
                       const bfft_step *steps, int count);
/* Makes one step of those three. */
bfft_step bfft_meeting_fuse(const bfft_step *steps);
/* Whether stopping before step `end` would part a meeting from a step beside it. */
bool bfft_meeting_is_cut(const bfft_stage *stage, int end);
/* Fails if no kernel takes the meeting even alone, and else notes it in the description. */
bfft_status bfft_meeting_check_alone(bfft_builder *b, const bfft_cell *cell,
                                     const bfft_shape *shape, const bfft_step *meeting);

#endif
