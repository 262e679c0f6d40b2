/* The transform and its bricks, as all ranks know them once their descriptions have been gathered.
 */
#ifndef BFFT_PROBLEM_PROBLEM_H
#define BFFT_PROBLEM_PROBLEM_H

#include "problem/operand.h"

typedef struct bfft_device_name {
    char text[24];
} bfft_device_name;

/* A place is one device of one rank. Places are numbered across the whole job. */
typedef struct bfft_place {
    int rank;
    bfft_device device;
    bfft_device_name name; /* "cpu", "cuda:1" */
    /* Places of different ranks with the same domain can store straight into each other's work
     * memory. 0 is no domain, and those of GPUs are negative. */
    int domain;
} bfft_place;

typedef struct bfft_problem {
    bfft_transform transform;
    bfft_operand operands[BFFT_OPERAND_COUNT];
    int rank_count;
    int place_count;
    bfft_place *places; /* in order of rank; every rank has at least one */
    /* A side that the library lays out gets a brick for each entry of each rank's list of devices.
     * A device may be listed more than once. */
    int entry_count;
    int *entry_places;
    int stick_axis; /* if a side has lists */
    int rank;       /* apart from the indices of lists, the one member that differs between ranks */
} bfft_problem;

/* An even share of the largest operand, among so many places, in the plan's precision. */
int64_t bfft_problem_share_bytes(const bfft_problem *problem, int places);

static inline bool bfft_problem_has_lists(const bfft_problem *problem)
{
    return problem->operands[BFFT_INPUT].listing.lists ||
           problem->operands[BFFT_OUTPUT].listing.lists;
}

static inline bool bfft_device_equal(bfft_device a, bfft_device b)
{
    return a.backend == b.backend && a.index == b.index;
}

#endif
