/* Random input and its transform by the CPU back end: one dense brick, in double precision. */
#ifndef CHECK_REFERENCE_H
#define CHECK_REFERENCE_H

#include "check/scenario.h"

typedef struct reference {
    bfft_plan *plan;
    bfft_brick whole[2]; /* by side */
    double *values[2];
} reference;

bool reference_create(reference *r, const scenario *s);
/* New input for each round, exact in the scenario's precision. */
bool reference_compute(reference *r, const scenario *s, int round);
void reference_destroy(reference *r);

#endif
