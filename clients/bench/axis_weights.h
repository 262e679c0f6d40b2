/* Probes for transforms that have no closed form on chirps. Each is a product of one operator for
 * each axis, whose transpose is applied to random signs by its definition, in n^2 steps. */
#ifndef BENCH_AXIS_WEIGHTS_H
#define BENCH_AXIS_WEIGHTS_H

#include "chirp.h"
#include "problem.h"

enum { LONGEST_WEIGHED_AXIS = 8192 };

bool needs_axis_weights(const problem *p);
/* The middle of a C2R round trip is a real part, which is half the sum of a value and its
 * conjugate. So the conjugates of its input count too, with weights of their own. */
bool has_conjugate_weights(const problem *p, bfft_side side);
/* One for each index of the side. If the output is real, only the real part of the input's sum
 * counts. The caller frees them. */
phasor *axis_weights(const problem *p, bfft_side side, int axis, int probe, bool conjugates);
/* The multiplier that is verified is a product of these, too. */
phasor multiplier_factor(bfft_multiplier kind, int axis, int64_t index, int64_t length);

#endif
