#include "trace.h"

#include "pool.h"
#include "subject.h"
#include "support/failure.h"
#include "support/numbers.h"
#include "team.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Slices of one track must nest, so exchanges that are in flight together get a track each. */
enum { HOST_TRACK, MAX_TRACKS = 16, WARM_UPS = 2 };

typedef struct tracer {
    FILE *events;
    double origin, finish; /* of the execution */
    double busy_until[MAX_TRACKS];
} tracer;

static void name_track(const tracer *t, int track, const char *name)
{
    fprintf(t->events,
            ",\n{\"ph\": \"M\", \"name\": \"thread_name\", \"pid\": %d, \"tid\": %d, "
            "\"args\": {\"name\": \"%s\"}}",
            team_rank(), track, name);
}

/* Both ends are rounded, so that slices which touch do not come to overlap. */
static void add_slice(const tracer *t, int track, const char *name, int node, double begin,
                      double end)
{
    const double from = round(1e9 * (begin - t->origin)), to = round(1e9 * (end - t->origin));
    fprintf(t->events,
            ",\n{\"ph\": \"X\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d, \"ts\": %.3f, "
            "\"dur\": %.3f",
            name, team_rank(), track, from / 1000, (to - from) / 1000);
    if (node >= 0)
        fprintf(t->events, ", \"args\": {\"node\": %d}", node);
    fputc('}', t->events);
}

static void add_flight(tracer *t, const char *name, const bfft_node_times *times)
{
    int track = HOST_TRACK + 1;
    while (track < MAX_TRACKS - 1 && t->busy_until[track] > times->end)
        track++;
    if (t->busy_until[track] == 0)
        name_track(t, track, "in flight");
    t->busy_until[track] = times->complete;
    add_slice(t, track, name, times->node, times->end, times->complete);
}

static bool add_execution(tracer *t, const bfft_plan *plan)
{
    fprintf(t->events,
            "%s\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, "
            "\"args\": {\"name\": \"rank %d\"}}",
            team_rank() ? "," : "", team_rank(), team_rank());
    name_track(t, HOST_TRACK, "host");
    add_slice(t, HOST_TRACK, "execution", -1, t->origin, t->finish);
    for (int i = 0; i < bfft_plan_trace_count(plan); i++) {
        bfft_node_times times;
        const char *name;
        double unused;
        if (!succeeded(bfft_plan_get_trace(plan, i, &times)) ||
            !succeeded(bfft_plan_get_phase(plan, times.phase, &name, &unused)))
            return false;
        add_slice(t, HOST_TRACK, name, times.node, times.begin, times.end);
        if (times.complete > times.end)
            add_flight(t, name, &times);
    }
    return true;
}

/* Hosts' clocks differ, so each rank counts from when it leaves a barrier. */
static bool run_once(tracer *t, contender *c)
{
    if (!team_agree(contender_refill(c) && pool_wait()))
        return false;
    team_barrier();
    t->origin = wall_seconds();
    const bool ok = c->run(c) && pool_wait();
    t->finish = wall_seconds();
    return team_agree(ok);
}

static bool write_file(const char *path, const char *events)
{
    FILE *file = team_rank() == 0 ? fopen(path, "w") : NULL;
    if (!team_agree(team_rank() || file || FAIL("cannot write %s: %s", path, strerror(errno))))
        return false;
    if (file)
        fputs("{\"traceEvents\": [", file);
    team_print_in_order(file, events);
    bool ok = true;
    if (file) {
        ok = fputs("\n]}\n", file) >= 0 && !ferror(file);
        ok = fclose(file) == 0 && ok;
    }
    return team_agree(ok || FAIL("cannot write %s: %s", path, strerror(errno)));
}

bool trace_write(contender *c, const settings *s)
{
    tracer t = {0};
    contender_destroy(c);
    bool ok = subject_create(c, s, "trace");
    for (int run = 0; ok && run <= WARM_UPS; run++)
        ok = run_once(&t, c);
    if (!ok)
        return false;

    char *events = NULL;
    size_t bytes;
    t.events = open_memstream(&events, &bytes);
    ok = t.events && add_execution(&t, subject_plan(c));
    if (!t.events || fclose(t.events) != 0)
        ok = FAIL("there is no memory for the trace");
    ok = team_agree(ok) && write_file(s->trace, events);
    free(events);
    return ok;
}
