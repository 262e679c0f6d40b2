#include "measure.h"

#include "peers/peer.h"
#include "pool.h"
#include "subject.h"
#include "support/failure.h"
#include "team.h"
#include "trace.h"
#include "verify.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A plan that takes longer than this is timed only once. */
static const double quick_plan_seconds = 0.1;

static char *copy_text(const char *text)
{
    const size_t size = strlen(text) + 1;
    return memcpy(allocate(size, 1), text, size);
}

static void count_memory(result *r, const settings *s, const contender *c)
{
    int64_t arrays = 0, work = 0;
    for (bfft_side side = BFFT_INPUT; side <= BFFT_MULTIPLIER; side++)
        for (int i = 0; i < c->count[side] && !(side == BFFT_OUTPUT && c->problem->in_place); i++)
            arrays += c->arrays[side][i].capacity * (problem_is_planar(c->problem, side) ? 2 : 1);
    for (int i = 0; i < s->device_count; i++) {
        int first = 0;
        while (!same_device(s->devices[first], s->devices[i]))
            first++;
        int64_t bytes = 0;
        if (first == i &&
            bfft_plan_get_work_bytes(subject_plan(c), s->devices[i], &bytes) == BFFT_OK)
            work += bytes;
    }
    r->array_bytes = (int64_t)team_max((double)arrays);
    r->work_bytes = (int64_t)team_max((double)work);
}

static bool read_plan(result *r, const settings *s, const bfft_plan *plan)
{
    r->description = copy_text(bfft_plan_describe(plan));
    const int count = bfft_plan_kernel_count(plan);
    r->kernels = allocate((size_t)count, sizeof *r->kernels);
    r->counts = s->compile_for ? allocate((size_t)count, sizeof *r->counts) : NULL;
    for (; r->kernel_count < count; r->kernel_count++) {
        bfft_kernel_info *kernel = &r->kernels[r->kernel_count];
        if (!succeeded(bfft_plan_get_kernel(plan, r->kernel_count, kernel)) ||
            (r->counts && !succeeded(bfft_plan_get_kernel_counts(plan, r->kernel_count,
                                                                 &r->counts[r->kernel_count]))))
            return false;
        kernel->name = copy_text(kernel->name);
    }
    return true;
}

static bool keep_best_phases(result *r, const bfft_plan *plan)
{
    if (!r->phases) {
        r->phase_count = bfft_plan_phase_count(plan);
        r->phases = allocate((size_t)r->phase_count, sizeof *r->phases);
    }
    for (int i = 0; i < r->phase_count; i++) {
        phase *best = &r->phases[i];
        const char *name;
        double seconds;
        if (!succeeded(bfft_plan_get_phase(plan, i, &name, &seconds)))
            return false;
        if (!best->name)
            *best = (phase){copy_text(name), seconds};
        else if (seconds < best->seconds)
            best->seconds = seconds;
    }
    return true;
}

/* On a plan of their own, because timing phases makes the host wait for GPUs. */
static bool time_phases(result *r, const settings *s, contender *c)
{
    contender_destroy(c);
    bool ok = subject_create(c, s, "on");
    for (int round = 0; ok && round <= s->rounds / 3; round++)
        ok = team_agree(contender_refill(c) && pool_wait()) &&
             team_agree(c->run(c) && pool_wait() && keep_best_phases(r, subject_plan(c)));
    return ok;
}

/* Refilling BrickFFT's input is a plain copy of the array. */
static void create_copy(contender *copy, const contender *brickfft)
{
    *copy = (contender){.role = ROLE_COPY,
                        .problem = brickfft->problem,
                        .threads = brickfft->threads,
                        .count = {brickfft->count[BFFT_INPUT]},
                        .run = contender_refill};
    memcpy(copy->arrays, brickfft->arrays, sizeof copy->arrays);
}

/* A peer that does not cover the problem sits out, provided that another one does. */
static bool create_peers(const settings *s, contender *peers)
{
    bool any = s->peer_count == 0;
    for (contender *c = peers; c < peers + s->peer_count; c++) {
        if (!peer_covers(c->peer, c->problem))
            continue;
        if (!peer_create(c))
            return false;
        any = true;
    }
    return any;
}

static bool compete(result *r, const settings *s, contender *contenders)
{
    contender *brickfft = &contenders[ROLE_BRICKFFT];
    snprintf(r->device_name, sizeof r->device_name, "%s",
             brickfft->arrays[BFFT_INPUT][0].device->name);
    if (!create_peers(s, &contenders[ROLE_PEER]))
        return false;
    r->checked = s->verify && verify_can_check(&r->problem);
    for (int role = ROLE_BRICKFFT; r->checked && role < ROLE_COPY; role++)
        if (contenders[role].run && !verify(&r->of[role].error, &contenders[role]))
            return false;
    r->verified = r->checked && r->of[ROLE_BRICKFFT].error <= verify_tolerance(&r->problem);

    create_copy(&contenders[ROLE_COPY], brickfft);
    timing timings[ROLE_COUNT];
    if (!time_in_turns(timings, contenders, s->rounds))
        return false;
    for (int role = 0; role < ROLE_COUNT; role++)
        r->of[role].time = timings[role];
    for (int role = ROLE_PEER; role < ROLE_COPY; role++)
        if (contenders[role].run &&
            (!r->best_peer || timings[role].best < timings[r->best_peer].best))
            r->best_peer = role;
    return true;
}

static void read_contender(contender_result *to, const contender *c)
{
    memcpy(to->name, c->name, sizeof to->name);
    memcpy(to->build, c->build, sizeof to->build);
    to->planned = c->run != NULL;
    to->from_wisdom = c->from_wisdom;
    to->plan_seconds = team_max(c->plan_seconds);
}

/* One reading of a quick plan is mostly cold code and noise, so it is destroyed and made again. */
static bool time_replanning(result *r, const settings *s, contender *c)
{
    if (s->devices[0].backend != BFFT_CPU || r->of[ROLE_BRICKFFT].plan_seconds > quick_plan_seconds)
        return true;
    for (int round = 0; round < s->rounds; round++) {
        contender_destroy(c);
        if (!subject_create(c, s, NULL))
            return false;
        const double seconds = team_max(c->plan_seconds);
        if (round == 0 || seconds < r->replan_seconds)
            r->replan_seconds = seconds;
    }
    return true;
}

static bool measure_contenders(result *r, const settings *s, contender *contenders)
{
    contender *brickfft = &contenders[ROLE_BRICKFFT];
    if (!subject_create(brickfft, s, NULL) || !team_agree(read_plan(r, s, subject_plan(brickfft))))
        return false;
    count_memory(r, s, brickfft);
    if (!s->compile_for && !compete(r, s, contenders))
        return false;
    for (int role = ROLE_BRICKFFT; role < ROLE_COPY; role++)
        read_contender(&r->of[role], &contenders[role]);
    if (s->compile_for)
        return true;
    if ((s->trace && !trace_write(brickfft, s)) || !time_replanning(r, s, brickfft))
        return false;
    return (s->suite && !s->describe) || time_phases(r, s, brickfft);
}

void measure(result *r, const settings *s, const problem *p)
{
    *r = (result){.problem = *p};
    const int threads = p->threads ? p->threads : team_default_threads();
    /* A fair race needs the same threads on both sides. */
    if (s->peer_count && s->peers[0]->backend == BFFT_CPU)
        r->problem.threads = threads;

    contender *contenders = allocate(ROLE_COUNT, sizeof *contenders);
    problem theirs[MAX_PEERS];
    for (contender_role role = 0; role < ROLE_COUNT; role++)
        contenders[role] =
            (contender){.role = role, .settings = s, .problem = &r->problem, .threads = threads};
    for (int i = 0; i < s->peer_count; i++) {
        contenders[ROLE_PEER + i].peer = s->peers[i];
        theirs[i] = peer_problem(s->peers[i], &r->problem);
        contenders[ROLE_PEER + i].problem = &theirs[i];
    }
    if (!measure_contenders(r, s, contenders))
        r->failure = copy_text(failure());
    r->unsupported = contenders[ROLE_BRICKFFT].unsupported;
    for (int role = 0; role < ROLE_COUNT; role++)
        contender_destroy(&contenders[role]);
    free(contenders);
}

bool result_is_good(const result *r)
{
    return !r->failure && (!r->checked || r->verified);
}

double result_ratio(const result *r)
{
    return r->of[r->best_peer].time.best / r->of[ROLE_BRICKFFT].time.best;
}

double result_copies(const result *r)
{
    return r->of[ROLE_BRICKFFT].time.best / r->of[ROLE_COPY].time.best;
}

double result_gflops(const result *r)
{
    return 1e-9 * problem_flops(&r->problem) / r->of[ROLE_BRICKFFT].time.best;
}

void result_destroy(result *r)
{
    for (int i = 0; i < r->kernel_count; i++)
        free((void *)r->kernels[i].name);
    for (int i = 0; i < r->phase_count; i++)
        free(r->phases[i].name);
    free(r->kernels);
    free(r->counts);
    free(r->phases);
    free(r->description);
    free(r->failure);
}
