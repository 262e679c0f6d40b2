/* What the middle of a round trip does along a coupled axis. With c the smaller of its two extents,
 * output entry e is the stored multiplier over e + 1, times the sum of the input entries that equal
 * e modulo c. That reads and writes as much as a cross product or a gradient does. */
#ifndef BENCH_COUPLING_H
#define BENCH_COUPLING_H

#include "problem.h"

/* What an input entry adds to an output entry, apart from the multiplier. */
double coupling_weight(const problem *p, int64_t output, int64_t input);
/* Sets the callback of one brick of the multiplier. The problem must outlive `exec`. */
bool coupling_set(bfft_exec *exec, const problem *p, int brick, bfft_device place);

#endif
