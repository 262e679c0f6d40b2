/* The ranks first add up how many runs each axis would give, so that they pick the same one. They
 * then join their runs along it. */
#include "setup/modes.h"

#include "problem/lists.h"

#include <string.h>

/* The runs of all ranks must fit in one message. */
#define MAX_JOB_RUNS (1 << 25)

typedef struct tally {
    int64_t by_axis[BFFT_MAX_DIMS];
    int64_t by_side[BFFT_SIDE_COUNT];
} tally;

typedef struct shares {
    int *counts, *firsts;
} shares;

static bfft_status count_own_runs(const bfft_problem *problem, tally **tallies, bfft_pool *scratch)
{
    BFFT_POOL_NEW(scratch, *tallies, problem->rank_count);
    return bfft_lists_count_runs(problem, (*tallies)[problem->rank].by_axis);
}

static bfft_status find_own_runs(bfft_problem *problem, tally *tallies, bfft_pool *scratch)
{
    int64_t counts[BFFT_MAX_DIMS] = {0};
    for (int rank = 0; rank < problem->rank_count; rank++)
        for (int axis = 0; axis < BFFT_MAX_DIMS; axis++)
            counts[axis] += tallies[rank].by_axis[axis];
    BFFT_TRY(bfft_lists_find_runs(problem, counts, scratch));
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++)
        tallies[problem->rank].by_side[side] = problem->operands[side].listing.run_count;
    return BFFT_OK;
}

/* Moves this rank's runs to their place among those of all ranks. */
static bfft_status make_room(bfft_plan *plan, bfft_side side, const tally *tallies, shares *ranks,
                             bfft_pool *scratch)
{
    bfft_problem *problem = &plan->problem;
    BFFT_POOL_NEW(scratch, ranks->counts, problem->rank_count);
    BFFT_POOL_NEW(scratch, ranks->firsts, problem->rank_count);
    int total = 0;
    for (int rank = 0; rank < problem->rank_count; rank++) {
        if (tallies[rank].by_side[side] > MAX_JOB_RUNS - total)
            return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                             "the lists of the %s are too scattered: a job can have at most %d "
                             "runs of neighbouring modes",
                             bfft_side_name(side), MAX_JOB_RUNS);
        ranks->firsts[rank] = total;
        total += ranks->counts[rank] = (int)tallies[rank].by_side[side];
    }
    bfft_listing *listing = &problem->operands[side].listing;
    bfft_run *runs;
    BFFT_POOL_NEW(&plan->pool, runs, total);
    if (listing->run_count)
        memcpy(runs + ranks->firsts[problem->rank], listing->runs,
               (size_t)listing->run_count * sizeof *runs);
    listing->runs = runs;
    listing->run_count = total;
    return BFFT_OK;
}

bfft_status bfft_setup_gather_modes(bfft_plan *plan, bfft_pool *scratch)
{
    bfft_problem *problem = &plan->problem;
    bfft_group *group = plan->group;
    if (!bfft_problem_has_lists(problem))
        return BFFT_OK;
    tally *tallies = NULL;
    BFFT_TRY(bfft_group_agree_with_own(group, count_own_runs(problem, &tallies, scratch)));
    BFFT_TRY(bfft_group_allgather(group, tallies, sizeof *tallies, NULL, NULL));
    BFFT_TRY(bfft_group_agree_with_own(group, find_own_runs(problem, tallies, scratch)));
    BFFT_TRY(bfft_group_allgather(group, tallies, sizeof *tallies, NULL, NULL));
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        bfft_listing *listing = &problem->operands[side].listing;
        shares ranks = {0};
        if (!listing->lists)
            continue;
        BFFT_TRY(bfft_group_agree_with_own(group, make_room(plan, side, tallies, &ranks, scratch)));
        BFFT_TRY(bfft_group_allgather(group, listing->runs, sizeof *listing->runs, ranks.counts,
                                      ranks.firsts));
    }
    return BFFT_OK;
}
