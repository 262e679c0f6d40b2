/* Spreading the user's scale, and the scales that keep a narrow exchange in range, over a route. */
#ifndef BFFT_PLAN_SCALES_H
#define BFFT_PLAN_SCALES_H

#include "plan/route/route.h"

void bfft_scales_set(const bfft_problem *problem, bfft_route *route, bfft_field *source,
                     bfft_field *target);

#endif
