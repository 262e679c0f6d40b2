/* The route says which axes are transformed on which split, and in which order. */
#ifndef BFFT_PLAN_ROUTE_ROUTE_H
#define BFFT_PLAN_ROUTE_ROUTE_H

#include "plan/step.h"

typedef struct bfft_route {
    int count;
    bfft_stage *stages; /* in the builder's scratch memory */
} bfft_route;

/* Makes an empty route, with room for all the stages that the transform can need. */
bfft_status bfft_route_start(bfft_builder *b, bfft_route *route);
/* Finds a route from side `start` to the other. With `to` NULL it ends wherever it can. From the
 * output, it is the route of the inverse transform. That of a round trip starts at the input. The
 * `kept` axes stay whole in the middle, if that leaves work for all places. */
bfft_status bfft_route_find(bfft_builder *b, bfft_side start, const bfft_split *from,
                            const bfft_split *to, bfft_dims kept, bfft_route *route);

#endif
