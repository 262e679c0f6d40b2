/* Where lists share a stick, an exchange of its own deals their modes out to the sticks' cells. */
#ifndef BFFT_PLAN_LISTS_DEAL_H
#define BFFT_PLAN_LISTS_DEAL_H

#include "plan/lists/sticks.h"

/* All modes get new numbers, by the cell that they go to and then by the list that they come from.
 * Dealing is then a copy between two splits of those numbers, which lie along the stick axis. */
typedef struct bfft_deal {
    const bfft_sticks *sticks;
    bfft_split hands;    /* the numbers that each of the sticks' cells gets */
    bfft_table **tables; /* through which each of those finds its modes, if it is local */
} bfft_deal;

/* Also gives the lists as a field, in the new numbers. */
bfft_status bfft_deal_plan(bfft_builder *b, const bfft_sticks *sticks, bfft_deal *deal,
                           bfft_field *lists);
/* Gives work memory for the hands, and the same memory seen as whole sticks. */
bfft_status bfft_deal_allocate(bfft_builder *b, const bfft_deal *deal, const bfft_shape *shape,
                               bfft_field *hands, bfft_field *seen);
/* Adds the copy from an input's lists to the hands, or from the hands to an output's lists. */
bfft_status bfft_deal_add(bfft_builder *b, const bfft_deal *deal, const bfft_field *lists,
                          const bfft_field *hands);

#endif
