/* A forecast builds the graph that a choice would give, and replays it against a clock. The back
 * ends' rules time the passes, and each rank is taken to have a port to itself in a network without
 * contention. */
#include "setup/forecast.h"

#include "base/arithmetic.h"
#include "comm/registry.h"
#include "plan/build.h"
#include "setup/attempt.h"

#include <math.h>

/* Only its proportion to the speed of passes matters to a choice. */
#define LINK_BYTES_PER_SECOND 12.5e9

static double exchange_seconds(const bfft_graph *graph, const bfft_tree_node *node)
{
    double ways[2] = {0, 0};
    for (const bfft_transfer *t = node->transfers; t && t < node->transfers + node->transfer_count;
         t++)
        ways[bfft_graph_is_local(graph, t->from_place)] +=
            BFFT_MESSAGE_SECONDS + (double)t->bytes / LINK_BYTES_PER_SECOND;
    return fmax(ways[0], ways[1]);
}

/* The port serves exchanges in turn while the host goes on, with two in flight at most. */
static bfft_status replay(const bfft_graph *graph, const bfft_request *request, bfft_pool *pool,
                          double *seconds)
{
    double host = 0, port = 0, older = 0, *done;
    BFFT_POOL_NEW(pool, done, graph->node_count);
    for (int n = 0; n < graph->node_count; n++) {
        const bfft_tree_node *node = &graph->nodes[n];
        if (node->setup)
            continue;
        for (int i = 0; i < node->wait_count; i++)
            host = fmax(host, done[node->waits[i]]);
        if (node->kind == BFFT_NODE_PASS) {
            done[n] = host += request->abilities[node->place].rules->pass_seconds(&node->pass);
        } else {
            host = fmax(host, older);
            older = port;
            done[n] = port = fmax(port, host) + exchange_seconds(graph, node);
        }
    }
    *seconds = fmax(host, port);
    return BFFT_OK;
}

/* Even and odd chunks each have their own staging. */
static void count_traffic(bfft_forecast *forecast, const bfft_graph *graph, int place, bool staged)
{
    int64_t staging[2] = {0, 0};
    for (const bfft_tree_node *node = graph->nodes; node && node < graph->nodes + graph->node_count;
         node++) {
        int64_t bytes = 0, sends = 0;
        for (int i = 0; i < node->transfer_count; i++) {
            const bfft_transfer *t = &node->transfers[i];
            bool leaves = t->from_place == place && !bfft_graph_is_local(graph, t->to_place);
            bool arrives = t->to_place == place && !bfft_graph_is_local(graph, t->from_place);
            bytes += leaves || arrives ? t->bytes : 0;
            sends += leaves;
        }
        staging[node->chunk % 2] = bfft_max(staging[node->chunk % 2], staged ? bytes : 0);
        forecast->peers = bfft_max(forecast->peers, sends);
        forecast->sends += sends;
    }
    int64_t work = graph->arenas[place - graph->first_place].bytes[BFFT_BUFFER_WORK];
    forecast->bytes = bfft_max(forecast->bytes, work + staging[0] + staging[1]);
}

static uint64_t hash_passes(const bfft_graph *graph)
{
    uint64_t hash = BFFT_HASH_SEED;
    for (int n = 0; n < graph->node_count; n++) {
        const bfft_pass *pass = &graph->nodes[n].pass;
        hash = bfft_hash_word(hash, (uint64_t)pass->op_count);
        hash = bfft_hash(hash, pass->extent, (size_t)pass->ndim * sizeof *pass->extent);
    }
    return hash;
}

static bfft_status forecast_this_rank(bfft_forecast *forecast, const bfft_plan *plan,
                                      bfft_choices choices, bfft_pool *pool)
{
    bfft_request request = bfft_choices_request(plan, choices);
    bfft_graph graph;
    BFFT_TRY(bfft_graph_build(&graph, &plan->problem, &request, pool));
    bool takes_gpu_memory = bfft_transport_takes_gpu_memory(
        bfft_transport_find(plan->group, choices.exchange), !plan->why_staged);
    for (int place = graph.first_place; bfft_graph_is_local(&graph, place); place++)
        count_traffic(forecast, &graph, place,
                      plan->problem.places[place].device.backend != BFFT_CPU && !takes_gpu_memory);
    forecast->passes_hash = hash_passes(&graph);
    return replay(&graph, &request, pool, &forecast->seconds);
}

bfft_status bfft_forecast_make(bfft_forecast *forecast, const bfft_plan *plan, bfft_choices choices)
{
    bfft_forecast mine = {0};
    bfft_pool pool = {0};
    bfft_status status = forecast_this_rank(&mine, plan, choices, &pool);
    bfft_pool_free(&pool);
    BFFT_TRY(bfft_internal_group_agree(plan->group, status));
    forecast->passes_hash = mine.passes_hash;
    BFFT_TRY(bfft_group_longest(plan->group, mine.seconds, &forecast->seconds));
    BFFT_TRY(bfft_group_most(plan->group, mine.bytes, &forecast->bytes));
    BFFT_TRY(bfft_group_most(plan->group, mine.peers, &forecast->peers));
    return bfft_group_most(plan->group, mine.sends, &forecast->sends);
}
