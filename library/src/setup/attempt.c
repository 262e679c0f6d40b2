/* An attempt goes one way: probe the transport, build the graph, prepare the program, and connect.
 * The ranks agree after each of these, so that all go on or all stop. */
#include "setup/attempt.h"

#include "base/arithmetic.h"
#include "comm/registry.h"
#include "plan/build.h"
#include "setup/areas.h"

bfft_request bfft_choices_request(const bfft_plan *plan, bfft_choices choices)
{
    const bfft_transport *transport = bfft_transport_find(plan->group, choices.exchange);
    bfft_request request = plan->request;
    request.chunks = choices.chunks;
    request.pencils = choices.pencils;
    request.passes = choices.passes;
    request.shares_memory = transport && transport->direct_stores;
    request.sends_all = transport && plan->problem.rank_count == 1;
    return request;
}

/* Ranks with different versions of the library could otherwise wait for each other for ever. */
static bfft_status compare_decisions(const bfft_plan *plan)
{
    if (!plan->group)
        return BFFT_OK;
    uint64_t mine = bfft_hash_word(plan->graph.decision_hash, (uint64_t)plan->choices.exchange),
             first = mine;
    BFFT_TRY(plan->group->api->broadcast(plan->group, &first, sizeof first, 0));
    if (first != mine)
        return BFFT_FAIL(
            BFFT_ERR_ARGUMENT,
            "it made another plan than rank 0; do both run the same version of the library?");
    return BFFT_OK;
}

static bfft_status prepare(bfft_plan *plan)
{
    BFFT_TRY(compare_decisions(plan));
    return bfft_executor_prepare(&plan->executor);
}

bfft_status bfft_setup_attempt(bfft_plan *plan, bfft_choices choices, bool recommended)
{
    bfft_group *group = plan->group;
    bfft_executor_free(&plan->executor);
    bfft_pool_free(&plan->graph_pool);
    plan->choices = choices;
    plan->request = bfft_choices_request(plan, choices);

    const bfft_transport *transport = bfft_transport_find(group, choices.exchange);
    bfft_program *program = &plan->executor.program;
    *program = (bfft_program){
        .job = {group, &plan->problem, &plan->request, &plan->graph, &plan->options,
                &plan->graph_pool, plan->device_count, plan->devices, recommended, plan->gpu_aware},
        .transport = transport,
        .gpu_aware = bfft_transport_takes_gpu_memory(transport, !plan->why_staged),
        .isa = plan->isa,
        .threads = plan->threads};
    if (transport && transport->load)
        BFFT_TRY(bfft_internal_group_agree(group, transport->load()));
    if (transport && transport->probe)
        BFFT_TRY(transport->probe(&program->job));

    BFFT_TRY(bfft_internal_group_agree(
        group, bfft_graph_build(&plan->graph, &plan->problem, &plan->request, &plan->graph_pool)));
    BFFT_TRY(bfft_group_agree_and_blame(group, prepare(plan)));
    if (transport && transport->equal_areas)
        BFFT_TRY(bfft_areas_even_out(plan));
    return bfft_executor_start(&plan->executor);
}
