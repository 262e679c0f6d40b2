/* Checks an output that lists its modes. A sphere is no product of axes, so the probes of
 * projection.h do not fit it. Here the data is chosen so that each mode has a closed form instead.
 *
 * A round trip gets random modes, and a multiplier with three modes along each axis, which makes
 * each result a short sum. A plain transform gets a product of geometric series. */
#ifndef BENCH_CLOSED_FORM_H
#define BENCH_CLOSED_FORM_H

#include "chirp.h"
#include "contender.h"

/* `list` is that of the input's brick, if it has one. */
phasor closed_form_input(const problem *p, const bfft_list *list, const int64_t *index);
/* The multiplier is a product of these. */
phasor closed_form_factor(const problem *p, int axis, int64_t index);
/* Adds the squares of one brick's errors to sums[0], and those of its exact values to sums[1].
 * `data` is on the host. */
void closed_form_compare(long double sums[2], const problem *p, const array *a,
                         const bfft_list *list, const void *data);

#endif
