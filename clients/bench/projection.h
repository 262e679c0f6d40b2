/* Checks a transform with no reference FFT and no gather.
 *
 * If y = F x, then w . y = (F w) . x for any w, since F is symmetric. Here w is a product of
 * chirps, one for each axis, so F w is known in closed form, every element of either side has the
 * same weight, and each brick adds its own terms to two sums. The probes are drawn from an
 * orthogonal basis, so the mean square of the difference estimates the squared L2 error of y.
 * Transforms other than the plain DFT take their probes from axis_weights.h.
 */
#ifndef BENCH_PROJECTION_H
#define BENCH_PROJECTION_H

#include "chirp.h"
#include "contender.h"

enum { PROBES = 8 };

/* All long doubles, so that ranks can add them up. */
typedef struct projection {
    phasor sums[2][PROBES]; /* by side */
    long double output_energy;
} projection;

/* `data` is on the host. A half spectrum stands for its Hermitian whole. `list` matters only
 * on an input that lists its modes. */
void projection_add(projection *total, const problem *p, bfft_side side, const array *a,
                    const bfft_list *list, const void *data);
/* The estimate of the relative L2 error, once all bricks of both sides have been added. */
double projection_error(const projection *total);

#endif
