/* The passes that a link needs for ghosts: sums where they arrive, and copies where they leave. */
#ifndef BFFT_PLAN_LOWER_GHOST_BLOCKS_H
#define BFFT_PLAN_LOWER_GHOST_BLOCKS_H

#include "plan/lower/link.h"

/* Fills the open chunk's duplicates from its blocks, which must have been stored. */
bfft_status bfft_duplicates_fill(bfft_builder *b, const bfft_link *link);
/* Adds the addends of all chunks to what the cells will load. */
bfft_status bfft_addends_sum(bfft_builder *b, bfft_link *link);

#endif
