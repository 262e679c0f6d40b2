/* What the planner is given beside the problem: what the devices can do, and the choices that the
 * ranks have made together. */
#ifndef BFFT_PLAN_REQUEST_H
#define BFFT_PLAN_REQUEST_H

#include "kernels/rules.h"

typedef struct bfft_request {
    const bfft_abilities *abilities; /* for each place of the job */
    /* For each pair of this rank's places, row by row: whether the first one's kernels can store
     * into the second one's work memory. It is NULL if none can. */
    const bool *direct;

    int chunks;   /* into which an exchange between ranks is cut; 0 is 1 */
    bool pencils; /* each stage in the middle transforms only one axis */
    bfft_passes passes;
    bool low_memory;    /* work memory matters more than time */
    bool shares_memory; /* places with the same domain store straight into each other's memory */
    bool sends_all;     /* the transport also carries the blocks between the places of one rank */
} bfft_request;

#endif
