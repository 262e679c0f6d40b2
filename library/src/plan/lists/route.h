/* The route of a transform that has lists. */
#ifndef BFFT_PLAN_LISTS_ROUTE_H
#define BFFT_PLAN_LISTS_ROUTE_H

#include "plan/lists/sticks.h"
#include "plan/route/route.h"

/* `sticks` has NULL for a side with bricks. `splits` has those of such sides, or NULL for an output
 * that may lie anywhere. */
bfft_status bfft_list_route_find(bfft_builder *b, const bfft_sticks *const *sticks,
                                 const bfft_split *const *splits, bfft_route *route);

#endif
