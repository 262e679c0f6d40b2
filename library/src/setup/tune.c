/* Measuring starts from the estimate and varies one choice at a time: a GPU's passes, the
 * transport, the chunks, and slabs or pencils. The winner is saved under a key made of the problem
 * and the hardware. */
#include "setup/tune.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "comm/registry.h"
#include "setup/attempt.h"
#include "setup/choose.h"
#include "setup/estimate.h"
#include "setup/forecast.h"
#include "setup/trial.h"
#include "setup/tuning_file.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_TUNING_MS 10000
/* A choice must be this much faster than the best so far, which is more than most noise. */
#define MARGIN 0.97

/* Byte by byte, so that keys do not depend on padding or byte order. */
static void mix(uint64_t *hash, const int64_t *values, int count)
{
    for (int i = 0; i < 8 * count; i++)
        *hash = bfft_hash(
            *hash, &(unsigned char){(unsigned char)((uint64_t)values[i / 8] >> i % 8 * 8)}, 1);
}

#define MIX(hash, ...)                                                                             \
    mix(hash, (const int64_t[]){__VA_ARGS__}, BFFT_COUNT_OF(((const int64_t[]){__VA_ARGS__})))

/* Whether the option passes means anything on some place. */
static bool has_candidates(const bfft_plan *plan)
{
    for (int place = 0; place < plan->problem.place_count; place++)
        if (plan->request.abilities[place].rules->candidates[BFFT_PASSES_FEWEST])
            return true;
    return false;
}

/* The passes that a plan has unless it is measured. */
static bfft_passes stated_passes(const bfft_plan *plan)
{
    return plan->options.passes && has_candidates(plan) ? (bfft_passes)(plan->options.passes - 1)
                                                        : BFFT_PASSES_LINES;
}

/* These settings count only where they are used, so that the keys in older files stay the same. */
static void mix_round_trip_settings(uint64_t *hash, const bfft_problem *problem)
{
    const bfft_transform *transform = &problem->transform;
    if (transform->shared_axes)
        MIX(hash, transform->shared_axes);
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        for (int axis = 0; axis < transform->ndim; axis++) {
            const bfft_ghosts *ghosts = &transform->ghosts[side][axis];
            if (ghosts->before || ghosts->after)
                MIX(hash, side, axis, ghosts->before, ghosts->after, ghosts->wraps);
        }
        const bfft_listing *listing = &problem->operands[side].listing;
        for (int64_t i = 0; i < listing->run_count; i++)
            MIX(hash, side, problem->stick_axis, listing->runs[i].stick, listing->runs[i].begin,
                listing->runs[i].end, listing->runs[i].brick);
    }
}

static bfft_tuning_key make_key(const bfft_plan *plan)
{
    const bfft_problem *problem = &plan->problem;
    const bfft_transform *transform = &problem->transform;
    const bfft_options *options = &plan->options;
    bfft_tuning_key key = {BFFT_HASH_SEED, BFFT_HASH_SEED};
    MIX(&key.problem, transform->kind, transform->precision, transform->ndim, transform->flags,
        options->exchange, options->chunks, options->memory);
    MIX(&key.problem, bfft_transform_halved_axis(transform), transform->formats[0],
        transform->formats[1], transform->planar[0], transform->planar[1],
        transform->exchange_format, transform->multiplier);
    if (options->passes && has_candidates(plan))
        MIX(&key.problem, options->passes);
    for (int axis = 0; axis < transform->ndim; axis++)
        MIX(&key.problem, transform->lengths[axis], transform->axes[axis]);
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < problem->operands[side].bricks.count; i++) {
            const bfft_placed_brick *item = &problem->operands[side].bricks.items[i];
            MIX(&key.problem, side, item->place);
            mix(&key.problem, item->brick.lower, transform->ndim);
            mix(&key.problem, item->brick.upper, transform->ndim);
            mix(&key.problem, item->brick.stride, transform->ndim);
        }
    }
    mix_round_trip_settings(&key.problem, problem);
    MIX(&key.hardware, plan->isa, plan->threads, plan->gpu_aware);
    for (int i = 0; i < problem->place_count; i++) {
        const bfft_place *place = &problem->places[i];
        MIX(&key.hardware, place->rank, place->device.backend, place->domain);
        mix(&key.hardware, plan->fingerprints[i].numbers,
            BFFT_COUNT_OF(plan->fingerprints[i].numbers));
    }
    for (int i = 0; i < plan->device_count; i++) {
        const char *name = plan->devices[i].gpu.name;
        key.hardware = bfft_hash(key.hardware, name, strlen(name));
    }
    return key;
}

typedef struct search {
    bfft_plan *plan;
    double start;
    bfft_choices best;
    double best_seconds;
    int64_t most_bytes;
    int tried;
    bool out_of_time;
} search;

static bool same_choices(bfft_choices a, bfft_choices b)
{
    return a.exchange == b.exchange && a.chunks == b.chunks && a.pencils == b.pencils &&
           a.passes == b.passes;
}

/* A choice that cannot serve, or needs too much memory, only loses. */
static bfft_status try_choices(search *s, bfft_choices choices)
{
    bfft_plan *plan = s->plan;
    if (same_choices(choices, s->best))
        return BFFT_OK;
    double elapsed, seconds = 0;
    BFFT_TRY(bfft_group_longest(plan->group, bfft_clock_seconds() - s->start, &elapsed));
    s->out_of_time =
        1e3 * elapsed >= (plan->options.tuning_ms ? plan->options.tuning_ms : DEFAULT_TUNING_MS);
    if (s->out_of_time)
        return BFFT_OK;
    bfft_forecast forecast;
    BFFT_TRY(bfft_forecast_make(&forecast, plan, choices));
    if (forecast.bytes > s->most_bytes)
        return BFFT_OK;
    bfft_status status = bfft_setup_attempt(plan, choices, false);
    if (status == BFFT_OK)
        status = bfft_setup_time(plan, &seconds);
    if (status != BFFT_OK)
        return status == BFFT_ERR_UNSUPPORTED || status == BFFT_ERR_MEMORY ? BFFT_OK : status;
    s->tried++;
    if (seconds < MARGIN * s->best_seconds) {
        s->best = choices;
        s->best_seconds = seconds;
    }
    return BFFT_OK;
}

/* Gives a bit for each value of the option passes whose graph differs, on some rank, from that of
 * all earlier values. It is 0 if the option is set, or no place has candidates. */
static bfft_status find_candidates(const bfft_plan *plan, bfft_choices choices,
                                   unsigned *candidates)
{
    *candidates = 0;
    if (plan->options.passes || !has_candidates(plan))
        return BFFT_OK;
    uint64_t seen[BFFT_PASSES_COUNT];
    for (choices.passes = 0; choices.passes < BFFT_PASSES_COUNT; choices.passes++) {
        bfft_forecast forecast;
        BFFT_TRY(bfft_forecast_make(&forecast, plan, choices));
        seen[choices.passes] = forecast.passes_hash;
        int64_t is_new = choices.passes != BFFT_PASSES_LINES;
        for (bfft_passes earlier = 0; earlier < choices.passes && is_new; earlier++)
            BFFT_TRY(bfft_group_most(plan->group, seen[earlier] != forecast.passes_hash, &is_new));
        *candidates |= (unsigned)is_new << choices.passes;
    }
    return BFFT_OK;
}

static bfft_status try_passes(search *s)
{
    bfft_choices choices = s->best;
    unsigned candidates;
    BFFT_TRY(find_candidates(s->plan, choices, &candidates));
    for (choices.passes = 0; choices.passes < BFFT_PASSES_COUNT; choices.passes++)
        if (candidates >> choices.passes & 1)
            BFFT_TRY(try_choices(s, choices));
    return BFFT_OK;
}

static bfft_status try_exchanges(search *s)
{
    bfft_plan *plan = s->plan;
    int estimated = s->best.exchange;
    for (int exchange = BFFT_PLAIN_TRANSPORT; exchange <= bfft_transport_count(); exchange++) {
        if (exchange == estimated || !bfft_setup_may_try(plan, exchange))
            continue;
        bfft_choices choices;
        BFFT_TRY(bfft_setup_estimate(plan, exchange, &choices));
        choices.passes = s->best.passes;
        BFFT_TRY(try_choices(s, choices));
    }
    bfft_choices choices = s->best;
    for (choices.chunks = 1; choices.chunks <= 16 && !plan->options.chunks && !plan->options.memory;
         choices.chunks *= 4)
        BFFT_TRY(try_choices(s, choices));
    choices = s->best;
    choices.pencils = !choices.pencils;
    if (plan->problem.transform.ndim > 2 && plan->problem.place_count > 3)
        BFFT_TRY(try_choices(s, choices));
    return BFFT_OK;
}

/* One kind of choice at a time, starting from the estimate's, which the plan has. */
static bfft_status measure(bfft_plan *plan, bool *measured)
{
    search s = {.plan = plan, .start = bfft_clock_seconds(), .best = plan->choices, .tried = 1};
    bfft_status status = bfft_setup_time(plan, &s.best_seconds);
    *measured = status == BFFT_OK;
    /* A field may well fill its one GPU, and must still get a plan. */
    if (status == BFFT_ERR_MEMORY && plan->problem.rank_count == 1) {
        bfft_text_free(&plan->reasons);
        bfft_text_add(&plan->reasons, "not measured, for lack of memory");
        return BFFT_OK;
    }
    BFFT_TRY(status);
    bfft_forecast forecast;
    BFFT_TRY(bfft_forecast_make(&forecast, plan, s.best));
    s.most_bytes = plan->options.memory && plan->problem.rank_count == 1
                       ? forecast.bytes
                       : bfft_max(forecast.bytes, bfft_setup_memory_bound(plan));
    BFFT_TRY(try_passes(&s));
    if (plan->problem.rank_count > 1)
        BFFT_TRY(try_exchanges(&s));

    if (!same_choices(plan->choices, s.best))
        BFFT_TRY(bfft_setup_attempt(plan, s.best, false));
    bfft_text_free(&plan->reasons);
    bfft_text_add(&plan->reasons, "measured: the fastest of %d choices%s, at %.0f microseconds",
                  s.tried, s.out_of_time ? " within the time limit" : "", 1e6 * s.best_seconds);
    return BFFT_OK;
}

static bfft_status save(const bfft_plan *plan)
{
    const bfft_transform *transform = &plan->problem.transform;
    bfft_text comment = {0};
    bfft_text_add(&comment, "%s, f%d, ", bfft_kind_name(transform->kind),
                  32 << transform->precision);
    for (int axis = 0; axis < transform->ndim; axis++)
        bfft_text_add(&comment, "%s%" PRId64, axis ? "x" : "", transform->lengths[axis]);
    bfft_text_add(&comment, ", %d ranks", plan->problem.rank_count);
    bfft_status status = comment.failed
                             ? BFFT_OUT_OF_MEMORY()
                             : bfft_tuning_file_add(plan->options.tuning_file, make_key(plan),
                                                    plan->choices, comment.data);
    bfft_text_free(&comment);
    return status;
}

/* Entries may be edited, but what the options fix stays fixed. */
static bfft_status attempt_saved(bfft_plan *plan, bfft_choices choices)
{
    int chunks = plan->options.chunks   ? plan->options.chunks
                 : plan->options.memory ? BFFT_MAX_CHUNKS
                                        : choices.chunks;
    if (plan->options.passes)
        choices.passes = stated_passes(plan);
    /* One rank has only its passes to choose. */
    if (plan->problem.rank_count == 1)
        return bfft_setup_choose(plan, choices.passes);
    if (choices.chunks != chunks || !bfft_setup_may_try(plan, choices.exchange))
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "the options exchange, chunks and memory rule it out");
    return bfft_setup_attempt(plan, choices, false);
}

/* Only rank 0 touches the file. */
static bfft_status use_saved(bfft_plan *plan, bool *used)
{
    struct {
        bool found;
        bfft_choices choices;
    } saved;
    memset(&saved, 0, sizeof saved);
    bfft_status status = BFFT_OK;
    if (plan->problem.rank == 0)
        status = bfft_tuning_file_find(plan->options.tuning_file, make_key(plan), &saved.choices,
                                       &saved.found);
    BFFT_TRY(bfft_internal_group_agree(plan->group, status));
    if (plan->group)
        BFFT_TRY(plan->group->api->broadcast(plan->group, &saved, sizeof saved, 0));
    status = saved.found ? attempt_saved(plan, saved.choices) : BFFT_ERR_UNSUPPORTED;
    *used = status == BFFT_OK;
    if (*used) {
        bfft_text_free(&plan->reasons);
        bfft_text_add(&plan->reasons, "from the tuning file");
    } else if (saved.found)
        bfft_text_add(&plan->reasons, "the tuning file's choice cannot serve: %s; ",
                      bfft_last_error());
    else
        bfft_text_add(&plan->reasons,
                      "the tuning file has nothing for this problem and hardware; ");
    return status == BFFT_ERR_UNSUPPORTED ? BFFT_OK : status;
}

bfft_status bfft_setup_tune(bfft_plan *plan)
{
    bfft_passes passes = stated_passes(plan);
    unsigned has_choices =
        !plan->options.compile_for[0] &&
        (plan->options.tuning_file || plan->options.effort == BFFT_EFFORT_MEASURE);
    /* One rank can choose only its passes. */
    if (has_choices && plan->problem.rank_count == 1)
        BFFT_TRY(find_candidates(plan, (bfft_choices){BFFT_PLAIN_TRANSPORT, 1, false, passes},
                                 &has_choices));
    if (!has_choices)
        return bfft_setup_choose(plan, passes);
    bool used = false;
    if (plan->options.tuning_file)
        BFFT_TRY(use_saved(plan, &used));
    if (used)
        return BFFT_OK;
    BFFT_TRY(bfft_setup_choose(plan, passes));
    if (plan->options.effort != BFFT_EFFORT_MEASURE)
        return BFFT_OK;
    bool measured;
    BFFT_TRY(measure(plan, &measured));
    bool saves = measured && plan->problem.rank == 0 && plan->options.tuning_file;
    return bfft_internal_group_agree(plan->group, saves ? save(plan) : BFFT_OK);
}
