#include "exec/timeline.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "exec/executor.h"

#include <dlfcn.h>

/* NVTX is all in its header, and does nothing unless a profiler has put itself in. */
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

static int (*roctx_push)(const char *);
static int (*roctx_pop)(void);

static void open_roctx(void)
{
    static const char *const files[] = {"librocprofiler-sdk-roctx.so.1",
                                        "librocprofiler-sdk-roctx.so.0", "libroctx64.so.4"};
    for (int i = 0; i < BFFT_COUNT_OF(files) && !roctx_push; i++) {
        void *library = dlopen(files[i], RTLD_NOW | RTLD_LOCAL);
        roctx_pop = library ? (int (*)(void))dlsym(library, "roctxRangePop") : NULL;
        roctx_push = roctx_pop ? (int (*)(const char *))dlsym(library, "roctxRangePushA") : NULL;
    }
}

void bfft_range_push(const bfft_timeline *timeline, const char *name)
{
    nvtxRangePushA(name);
    if (timeline->roctx)
        roctx_push(name);
}

void bfft_range_pop(const bfft_timeline *timeline)
{
    nvtxRangePop();
    if (timeline->roctx)
        roctx_pop();
}

bfft_status bfft_timeline_prepare(bfft_executor *executor)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    for (int i = 0; i < executor->site_count; i++) {
        if (executor->sites[i].device.backend == BFFT_HIP) {
            pthread_once(&once, open_roctx);
            executor->timeline.roctx = roctx_push != NULL;
        }
    }
    if (executor->options->timing == BFFT_TIMING_TRACE)
        BFFT_POOL_NEW(executor->pool, executor->timeline.entries, executor->graph->node_count);
    return BFFT_OK;
}

void bfft_timeline_enter(bfft_executor *executor, int node)
{
    bfft_timeline *timeline = &executor->timeline;
    int phase = executor->graph->nodes[node].phase;
    bfft_range_push(timeline, phase < 0 ? "set-up" : executor->graph->phases[phase].name);
    if (timeline->entries)
        timeline->entries[timeline->count++] =
            (bfft_node_times){.node = node, .phase = phase, .begin = bfft_clock_seconds()};
}

void bfft_timeline_leave(bfft_executor *executor)
{
    bfft_timeline *timeline = &executor->timeline;
    if (timeline->entries) {
        bfft_node_times *last = &timeline->entries[timeline->count - 1];
        bfft_timeline_settle(executor);
        last->end = last->complete = bfft_clock_seconds();
    }
    bfft_range_pop(timeline);
}

void bfft_timeline_settle(bfft_executor *executor)
{
    bfft_timeline *timeline = &executor->timeline;
    for (; timeline->settled < timeline->count; timeline->settled++) {
        bfft_node_times *entry = &timeline->entries[timeline->settled];
        if (executor->in_flight_count && entry->node >= executor->in_flight[0])
            return;
        if (executor->nodes[entry->node].channel)
            entry->complete = bfft_clock_seconds();
    }
}
