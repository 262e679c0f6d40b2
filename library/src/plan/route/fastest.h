/* BFFT_LAYOUT_FASTEST: a side lies where the route from the other side ends, which saves an
 * exchange. */
#ifndef BFFT_PLAN_ROUTE_FASTEST_H
#define BFFT_PLAN_ROUTE_FASTEST_H

#include "plan/request.h"
#include "problem/problem.h"

static inline bool bfft_layout_is_fastest(bfft_layout layout)
{
    return layout == BFFT_LAYOUT_FASTEST || layout == BFFT_LAYOUT_FASTEST_C_ORDER;
}

/* Sets a box for each device entry, and the order of their strides. The other side is complete, or
 * has no bricks yet. This side has an axis that may be split. */
bfft_status bfft_layout_fastest(const bfft_problem *problem, const bfft_request *request,
                                bfft_side side, bfft_box *boxes, int *order);

#endif
