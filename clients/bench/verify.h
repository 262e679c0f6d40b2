/* Runs a contender once on known random data, and measures its error. */
#ifndef BENCH_VERIFY_H
#define BENCH_VERIFY_H

#include "contender.h"

/* The most that a correct transform may show. */
double verify_tolerance(const problem *p);

/* Estimates the relative L2 error over all ranks; it is NaN if an output is missing. Fails if the
 * contender changed an input that it must keep. Collective. */
bool verify(double *error, contender *c);

/* If not, as when an axis is too long for probes that come from the definition, the failure says
 * why. */
bool verify_can_check(const problem *p);

#endif
