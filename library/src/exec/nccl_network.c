/* Whether the transport "nccl" can serve a job, and connecting its exchange nodes. */
#include "comm/nccl.h"
#include "comm/nccl_library.h"
#include "exec/executor.h"

#include <stdlib.h>

/* What each place tells the others. */
typedef struct place_facts {
    uint64_t gpu;
    int place;
    int has_users_comm;
} place_facts;

static bfft_status check_backends(const bfft_problem *problem)
{
    for (const bfft_place *p = problem->places; p < problem->places + problem->place_count; p++) {
        if (p->device.backend == BFFT_CPU)
            return BFFT_FAIL(BFFT_ERR_UNSUPPORTED, "rank %d works on the CPU", p->rank);
        if (p->device.backend != problem->places[0].device.backend)
            return BFFT_FAIL(BFFT_ERR_UNSUPPORTED, "the GPUs are not all of one vendor");
    }
    return BFFT_OK;
}

static bfft_status describe_job(const bfft_executor *executor, bfft_nccl_job **job)
{
    const bfft_problem *problem = executor->problem;
    int *counts, *firsts;
    bfft_nccl_site *sites;
    BFFT_POOL_NEW(executor->pool, counts, problem->rank_count);
    BFFT_POOL_NEW(executor->pool, firsts, problem->rank_count);
    BFFT_POOL_NEW(executor->pool, sites, executor->site_count);
    BFFT_POOL_NEW(executor->pool, *job, 1);
    for (int place = 0; place < problem->place_count; place++)
        if (counts[problem->places[place].rank]++ == 0)
            firsts[problem->places[place].rank] = place;
    for (int i = 0; i < executor->site_count; i++) {
        bfft_site *site = &executor->sites[i];
        sites[i] = (bfft_nccl_site){&site->gpu, &site->stream, site->users_nccl_comm};
    }
    **job = (bfft_nccl_job){executor->group, counts, firsts, problem->place_count, sites};
    return BFFT_OK;
}

static bfft_status state_facts(const bfft_executor *executor, bfft_nccl_job **job,
                               place_facts **facts)
{
    BFFT_TRY(describe_job(executor, job));
    BFFT_POOL_NEW(executor->pool, *facts, executor->problem->place_count);
    for (int i = 0; i < executor->site_count; i++) {
        int place = (*job)->firsts[executor->problem->rank] + i;
        (*facts)[place] = (place_facts){0, place, executor->sites[i].users_nccl_comm != NULL};
        BFFT_TRY(bfft_site_identify(&executor->sites[i], &(*facts)[place].gpu));
    }
    return BFFT_OK;
}

static int compare_gpus(const void *left, const void *right)
{
    const place_facts *a = left, *b = right;
    return a->gpu != b->gpu ? (a->gpu < b->gpu ? -1 : 1) : a->place - b->place;
}

static bfft_status judge_facts(const bfft_problem *problem, place_facts *facts)
{
    qsort(facts, (size_t)problem->place_count, sizeof *facts, compare_gpus);
    for (const place_facts *f = facts + 1; f < facts + problem->place_count; f++) {
        const bfft_place *a = &problem->places[f[-1].place], *b = &problem->places[f->place];
        if (f->gpu == f[-1].gpu)
            return BFFT_FAIL(BFFT_ERR_UNSUPPORTED, "%s of rank %d and %s of rank %d are one GPU",
                             bfft_device_name_of(a->device).text, a->rank,
                             bfft_device_name_of(b->device).text, b->rank);
        const bfft_place *lacking = f->has_users_comm ? a : b;
        if (f->has_users_comm != f[-1].has_users_comm)
            return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                             "%s of rank %d was given no NCCL communicator, though others were",
                             bfft_device_name_of(lacking->device).text, lacking->rank);
    }
    return BFFT_OK;
}

bfft_status bfft_nccl_network_check(const bfft_executor *executor)
{
    const bfft_problem *problem = executor->problem;
    BFFT_TRY(check_backends(problem));
    if (executor->options->compile_for[0])
        return BFFT_OK;
    bfft_nccl_job *job = NULL;
    place_facts *facts = NULL;
    bfft_status status = bfft_executor_agree(executor, state_facts(executor, &job, &facts));
    if (status != BFFT_OK || !job || !facts)
        return status;
    BFFT_TRY(bfft_group_allgather(executor->group, facts, sizeof *facts, job->counts, job->firsts));
    BFFT_TRY(judge_facts(problem, facts));
    const bfft_nccl_library *library;
    return bfft_executor_agree(executor,
                               bfft_nccl_library_get(&library, problem->places[0].device.backend));
}

static bfft_status create_channels(bfft_executor *executor)
{
    for (int n = 0; n < executor->graph->node_count; n++) {
        bfft_node_state *state = &executor->nodes[n];
        state->transport = executor->transport;
        if (state->message_count)
            BFFT_TRY(state->transport->create(&state->channel, executor->network, n,
                                              state->messages, state->message_count));
    }
    return BFFT_OK;
}

/* A communicator takes seconds to make, so a plan that sends nothing has none. */
static bool is_needed(const bfft_executor *executor)
{
    bool needed = executor->graph->exchange_id_count && executor->problem->rank_count > 1;
    for (int n = 0; n < executor->graph->node_count; n++)
        needed |= executor->nodes[n].message_count > 0;
    return needed;
}

bfft_status bfft_nccl_network_connect(bfft_executor *executor)
{
    if (!is_needed(executor))
        return BFFT_OK;
    bfft_nccl_job *job = NULL;
    BFFT_TRY(bfft_executor_agree(executor, describe_job(executor, &job)));
    BFFT_TRY(bfft_nccl_open(&executor->network, job));
    BFFT_TRY(bfft_executor_agree(executor, create_channels(executor)));
    return bfft_nccl_warm_up(executor->network);
}
