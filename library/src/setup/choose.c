/* The option exchange is a list of transports to try in turn. Its entry "auto" stands for those
 * that recommend themselves for this job's traffic. All that goes into the choice is the same on
 * every rank. */
#include "setup/choose.h"

#include "base/arithmetic.h"
#include "comm/registry.h"
#include "setup/attempt.h"
#include "setup/domains.h"
#include "setup/estimate.h"

#include <math.h>

typedef struct candidate {
    int exchange;
    const char *reason;
    bool recommended;
} candidate;

/* A slab talks to every rank. With more ranks than planes there are pencils, which talk to a row.
 */
static int64_t count_peers(const bfft_problem *problem)
{
    int64_t longest = 1;
    for (int axis = 0; axis < problem->transform.ndim; axis++)
        longest = bfft_max(longest, problem->transform.lengths[axis]);
    return problem->rank_count <= longest ? problem->rank_count
                                          : (int64_t)sqrt(problem->rank_count);
}

static bfft_traffic describe_traffic(const bfft_plan *plan)
{
    const bfft_problem *problem = &plan->problem;
    bfft_traffic traffic = {.bytes_per_place = bfft_setup_bytes_per_place(problem),
                            .peers = count_peers(problem),
                            .among_gpus = problem->rank_count > 1 && !plan->options.compile_for[0],
                            .shares_nodes = bfft_domains_count_sharers(problem) > 0,
                            .minds_memory = plan->options.memory ||
                                            (problem->transform.flags & BFFT_USER_WORK)};
    for (int i = 0; i < problem->place_count; i++)
        traffic.among_gpus &= problem->places[i].device.backend != BFFT_CPU;
    return traffic;
}

static const char *recommend(const bfft_transport *transport, const bfft_traffic *traffic)
{
    return transport && transport->recommend ? transport->recommend(traffic) : NULL;
}

static int list_candidates(const bfft_plan *plan, candidate *candidates)
{
    int count = 0;
    int64_t list = plan->options.exchange, entry;
    for (; (entry = list % (1 << BFFT_LIST_BITS)) != BFFT_OPTION_AUTO; list >>= BFFT_LIST_BITS) {
        if (entry == BFFT_LIST_END)
            return count;
        candidates[count++] = (candidate){(int)entry, "as asked", false};
    }
    bfft_traffic traffic = describe_traffic(plan);
    for (int exchange = bfft_transport_count(); exchange > BFFT_PLAIN_TRANSPORT; exchange--) {
        const char *reason = recommend(bfft_transport_find(plan->group, exchange), &traffic);
        if (reason)
            candidates[count++] = (candidate){exchange, reason, true};
    }
    candidates[count++] = (candidate){BFFT_PLAIN_TRANSPORT, "it suits few or large messages", true};
    return count;
}

static bool is_listed(const bfft_plan *plan, int exchange)
{
    for (int64_t list = plan->options.exchange;; list >>= BFFT_LIST_BITS) {
        int64_t entry = list % (1 << BFFT_LIST_BITS);
        if (entry == exchange || entry == BFFT_OPTION_AUTO || entry == BFFT_LIST_END)
            return entry == exchange;
    }
}

/* Direct stores change who owns the work memory, so being faster is not reason enough for them. */
bool bfft_setup_may_try(const bfft_plan *plan, int exchange)
{
    const bfft_transport *transport = bfft_transport_find(plan->group, exchange);
    bfft_traffic traffic = describe_traffic(plan);
    return is_listed(plan, exchange) ||
           (is_listed(plan, BFFT_OPTION_AUTO) &&
            (!transport->direct_stores || recommend(transport, &traffic)));
}

bfft_status bfft_setup_survey(bfft_plan *plan)
{
    if (bfft_group_size(plan->group) == 1)
        return BFFT_OK;
    bfft_traffic if_shared = describe_traffic(plan);
    if_shared.shares_nodes = true;
    /* A tuning file's key has the domains in it. */
    bool asked_for = false, needed = plan->options.tuning_file != NULL;
    for (int exchange = 1; exchange <= bfft_transport_count(); exchange++) {
        const bfft_transport *transport = bfft_transport_find(plan->group, exchange);
        asked_for |= transport->direct_stores && is_listed(plan, exchange);
        needed |= transport->direct_stores && recommend(transport, &if_shared);
    }
    /* Between GPUs each signal makes the host wait, so they share only when asked to. */
    return needed || asked_for ? bfft_domains_find(plan, asked_for) : BFFT_OK;
}

static bool lists_any_that_serves(const bfft_plan *plan)
{
    for (int exchange = 1; exchange <= bfft_transport_count(); exchange++)
        if (is_listed(plan, exchange) && bfft_transport_find(plan->group, exchange))
            return true;
    return false;
}

bfft_status bfft_setup_choose(bfft_plan *plan, bfft_passes passes)
{
    if (bfft_group_size(plan->group) == 1 && !lists_any_that_serves(plan))
        return bfft_setup_attempt(plan, (bfft_choices){BFFT_PLAIN_TRANSPORT, 1, false, passes},
                                  false);

    candidate candidates[2 * BFFT_MAX_TRANSPORTS];
    int count = list_candidates(plan, candidates);
    bfft_status status = BFFT_ERR_UNSUPPORTED;
    for (const candidate *c = candidates; c < candidates + count && status == BFFT_ERR_UNSUPPORTED;
         c++) {
        bfft_choices choices;
        BFFT_TRY(bfft_setup_estimate(plan, c->exchange, &choices));
        choices.passes = passes;
        status = bfft_setup_attempt(plan, choices, c->recommended);
        if (status == BFFT_OK)
            bfft_text_add(&plan->reasons, "%s", c->reason);
        else if (status == BFFT_ERR_UNSUPPORTED && c->exchange != BFFT_PLAIN_TRANSPORT)
            bfft_internal_set_error("%s cannot serve: %s", bfft_transport_name(c->exchange),
                                    bfft_last_error());
        if (status == BFFT_ERR_UNSUPPORTED)
            bfft_text_add(&plan->reasons, "%s; ", bfft_last_error());
    }
    return status;
}
