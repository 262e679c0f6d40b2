/* Choosing the number of chunks, and slabs or pencils in the middle. A rule of thumb gives the
 * chunks, and more are taken if memory needs it. Where pencils could pay, the cost model weighs
 * them against slabs. */
#include "setup/estimate.h"

#include "base/arithmetic.h"
#include "comm/registry.h"
#include "setup/domains.h"
#include "setup/forecast.h"

#include <math.h>

#define KIB INT64_C(1024)
#define MOST_AUTOMATIC_CHUNKS 16
/* With fewer ranks, slabs have so few messages that a further exchange never pays. */
#define FEWEST_RANKS_FOR_PENCILS 32

int64_t bfft_setup_bytes_per_place(const bfft_problem *problem)
{
    return bfft_problem_share_bytes(problem, problem->place_count);
}

int64_t bfft_setup_memory_bound(const bfft_plan *plan)
{
    /* In a smaller field, chunks would cost more time than the memory is worth. */
    int64_t field = bfft_setup_bytes_per_place(&plan->problem);
    return field < 4096 * KIB ? INT64_MAX : field / 5 * 11;
}

static int count_chunks(const bfft_plan *plan, int exchange, int64_t peers)
{
    const bfft_problem *problem = &plan->problem;
    if (plan->options.chunks || plan->options.memory)
        return plan->options.chunks ? plan->options.chunks : BFFT_MAX_CHUNKS;
    if (problem->rank_count == 1)
        return 1;
    /* Direct stores leave nothing to overlap. */
    const bfft_transport *transport = bfft_transport_find(plan->group, exchange);
    if (transport && transport->direct_stores &&
        bfft_domains_count_sharers(problem) == problem->place_count - 1)
        return 1;
    /* A chunk is long enough to pay for its passes, and each of its messages for its latency. */
    int64_t least = bfft_max(1024 * KIB, (peers + 1) * 128 * KIB);
    /* A GPU gets through a CPU's chunk in less time than its launches take. */
    if (transport && transport->on_streams)
        least *= 16;
    return (int)bfft_max(
        1, bfft_min(bfft_setup_bytes_per_place(problem) / least, MOST_AUTOMATIC_CHUNKS));
}

typedef struct candidate {
    bfft_choices choices;
    bfft_forecast forecast;
} candidate;

/* What a stage sends, or holds between its passes, lives for only a chunk or two. So more chunks
 * bound the memory, unless their messages alone would take longer than a `rival` does. */
static bfft_status bound_memory(const bfft_plan *plan, candidate *c, double rival)
{
    static const int counts[] = {4, MOST_AUTOMATIC_CHUNKS, BFFT_MAX_CHUNKS};
    int64_t bound = bfft_setup_memory_bound(plan);
    for (int i = 0; i < BFFT_COUNT_OF(counts) && c->forecast.bytes > bound; i++) {
        if (counts[i] <= c->choices.chunks)
            continue;
        double sends = (double)c->forecast.sends / c->choices.chunks * counts[i];
        if (sends * BFFT_MESSAGE_SECONDS > rival) {
            c->forecast.seconds = INFINITY;
            break;
        }
        candidate finer = *c;
        finer.choices.chunks = counts[i];
        BFFT_TRY(bfft_forecast_make(&finer.forecast, plan, finer.choices));
        if (finer.forecast.bytes < c->forecast.bytes - bound / 100)
            *c = finer;
    }
    return BFFT_OK;
}

static bfft_status weigh(const bfft_plan *plan, candidate *c, double rival)
{
    bfft_choices *choices = &c->choices;
    BFFT_TRY(bfft_forecast_make(&c->forecast, plan, *choices));
    if (plan->options.chunks || plan->options.memory)
        return BFFT_OK;
    int chunks = count_chunks(plan, choices->exchange, c->forecast.peers);
    if (chunks != choices->chunks) {
        choices->chunks = chunks;
        BFFT_TRY(bfft_forecast_make(&c->forecast, plan, *choices));
    }
    return bound_memory(plan, c, rival);
}

/* With more ranks than planes, the middle of three axes has pencils anyway. */
static bool has_two_middles(const bfft_problem *problem)
{
    const int64_t *lengths = problem->transform.lengths;
    int ndim = problem->transform.ndim;
    return problem->rank_count >= FEWEST_RANKS_FOR_PENCILS &&
           (ndim > 3 || (ndim == 3 && problem->place_count <=
                                          bfft_max(lengths[0], bfft_max(lengths[1], lengths[2]))));
}

bfft_status bfft_setup_estimate(const bfft_plan *plan, int exchange, bfft_choices *choices)
{
    const bfft_problem *problem = &plan->problem;
    candidate slabs = {.choices = {exchange, count_chunks(plan, exchange, problem->rank_count - 1),
                                   false, BFFT_PASSES_LINES}};
    candidate pencils = {{exchange, slabs.choices.chunks, true, slabs.choices.passes},
                         {.seconds = INFINITY}};
    if (has_two_middles(problem))
        BFFT_TRY(weigh(plan, &pencils, INFINITY));
    if (problem->rank_count > 1 &&
        (has_two_middles(problem) || bfft_setup_memory_bound(plan) < INT64_MAX))
        BFFT_TRY(weigh(plan, &slabs, pencils.forecast.seconds));
    *choices = pencils.forecast.seconds < slabs.forecast.seconds ? pencils.choices : slabs.choices;
    return BFFT_OK;
}
