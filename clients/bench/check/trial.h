/* Runs one scenario, and compares all that it touched with the reference. */
#ifndef CHECK_TRIAL_H
#define CHECK_TRIAL_H

#include "check/scenario.h"

/* `error` is the relative L2 error of the worst round. With `verbose` the plan is printed.
 * After a failure the GPU may be unusable, so nothing is freed and the process should end. */
bool run_trial(double *error, const scenario *s, bool verbose);

#endif
