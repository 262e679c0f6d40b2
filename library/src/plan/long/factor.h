/* A long DFT as two shorter ones. */
#ifndef BFFT_PLAN_LONG_FACTOR_H
#define BFFT_PLAN_LONG_FACTOR_H

#include "plan/task.h"

/* `n1` divides the line's length, and fits in a kernel. */
bfft_status bfft_factor_expand(bfft_builder *b, const bfft_task *task, int64_t n1,
                               bfft_tasks *parts);
/* The same for a complex round trip that has a home, in three passes. */
bfft_status bfft_factor_round_trip(bfft_builder *b, const bfft_task *task, int64_t n1,
                                   bfft_tasks *parts);
/* Makes the chain of a DFT's two factors. Within a cell it has one stage. */
bfft_status bfft_factor_make_chain(bfft_builder *b, const bfft_task *task, int64_t n1,
                                   bfft_task *chain);
/* Weighs a half spectrum so that the real part of its backward transform is the C2R transform. */
bfft_status bfft_half_spectrum_weigh(bfft_builder *b, const bfft_pieces *pieces,
                                     const bfft_line *line, bfft_pieces *weighed);

#endif
