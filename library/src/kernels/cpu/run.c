/* A pass is a copy, one sweep, two sweeps through a plane, or a meeting. Here it is shared among
 * threads. */
#include "kernels/cpu/cpu.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "kernels/cpu/machine.h"
#include "kernels/cpu/meeting.h"
#include "threads/crew.h"

#include <stdlib.h>
#include <string.h>

enum { NO_DEPTH = -1 };

/* The two sweeps of a plane are passes of their own: into the plane in scratch, and out of it. */
typedef struct plane_sweeps {
    bfft_pass halves[2];
    bfft_segment segments[2][2];
    bfft_cpu_engine sweeps[2];
    int depth_dim; /* a third dimension that each plane spans, or NO_DEPTH */
    int64_t bytes, count;
    int64_t backlog_at; /* in a thread's scratch, the list of the next plane; 0 for none */
    bool shared;        /* there are too few planes to give each thread its own */
} plane_sweeps;

struct bfft_cpu_pass {
    bfft_cpu_recipe only_tile; /* if it is a direct pass of one tile */
    bfft_pool pool;
    int threads;
    int64_t thread_bytes; /* of scratch; the planes follow those of all threads */
    /* It has one of these three. */
    plane_sweeps *planes;
    bfft_cpu_meeting *meeting;
    bfft_cpu_engine engine;
    const bfft_pass *pass; /* with lines, even if it is pointwise */
    int64_t field_bytes[BFFT_OPERAND_COUNT];
};

static bool is_plane_dim(const bfft_cpu_pass *prepared, int dim)
{
    const bfft_view *views = prepared->pass->views;
    return dim == views[BFFT_INPUT].dim || dim == views[BFFT_OUTPUT].dim ||
           dim == prepared->planes->depth_dim;
}

static bfft_cpu_distance distance_of(bfft_cpu_caches caches, int64_t bytes, int threads)
{
    if (bytes > caches.outer * threads)
        return BFFT_IN_MEMORY;
    return bytes > caches.level2 / 2 * threads ? BFFT_IN_OUTER_CACHE : BFFT_IN_CORE_CACHE;
}

static const char *first_address(const bfft_pass *pass, const bfft_view *view, void *const *buffers)
{
    /* With a callback, the buffer may be NULL. */
    const char *buffer = buffers[view->segments[0].buffer];
    return buffer ? buffer + view->segments[0].offset *
                                 bfft_segment_bytes(view->segments, pass->precision, view->real)
                  : NULL;
}

/* Where the rows in memory run along neither line, as a vector field's components do, a plane takes
 * whole rows. Their dimension is its depth. */
static int find_depth_dim(const bfft_pass *pass, const int64_t *extent, bfft_cpu_caches caches)
{
    const int64_t *stride = pass->views[BFFT_INPUT].segments[0].stride;
    int first = pass->views[BFFT_INPUT].dim, second = pass->views[BFFT_OUTPUT].dim,
        depth_dim = NO_DEPTH;
    int64_t least = bfft_min(bfft_abs(stride[first]), bfft_abs(stride[second])),
            bytes = extent[first] * extent[second] * bfft_element_bytes(pass->precision, false);
    for (int d = 0; d < pass->ndim; d++) {
        if (bfft_abs(stride[d]) < least && pass->extent[d] > 1 &&
            pass->extent[d] <= caches.outer / 2 / bytes) {
            depth_dim = d;
            least = bfft_abs(stride[d]);
        }
    }
    return depth_dim;
}

/* Lines along the plane's slow dimension see its whole rows as one, if their other view allows. */
static void join_rows(bfft_pass *half, int depth_dim, int other_dim)
{
    if (!bfft_pass_dims_adjoin(half, depth_dim, other_dim))
        return;
    half->extent[depth_dim] *= half->extent[other_dim];
    half->extent[other_dim] = 1;
}

/* Makes the views of the plane in scratch, as the first half stores it and as the second loads it.
 */
static void describe_plane(plane_sweeps *planes, const bfft_pass *pass, const int64_t *extent)
{
    const bfft_view *load = &pass->views[BFFT_INPUT];
    const int64_t *stride = load->segments[0].stride;
    int fast = load->dim, slow = pass->views[BFFT_OUTPUT].dim;
    if (bfft_abs(stride[slow]) < bfft_abs(stride[fast]))
        fast = slow, slow = load->dim;

    /* An odd number of cache lines for each row spreads a column over all cache sets. */
    bool real = bfft_line_gives_reals(bfft_pass_first_line(pass), load->real);
    int64_t bytes = bfft_element_bytes(pass->precision, real);
    int64_t depth = planes->depth_dim == NO_DEPTH ? 1 : extent[planes->depth_dim];
    int64_t pitch =
        (bfft_ceil_div(extent[fast] * depth * bytes, BFFT_CACHE_LINE) | 1) * BFFT_CACHE_LINE;
    planes->bytes = pitch * extent[slow];
    for (int k = 0; k < 2; k++) {
        const bfft_op *op = bfft_pass_transform(pass, k);
        int dim = op->line.dim;
        int64_t tail = op->window.tail;
        bfft_segment *segments = planes->segments[k];
        segments[0] = (bfft_segment){.end = extent[dim] - tail, .re_scale = 1, .im_scale = 1};
        if (planes->depth_dim != NO_DEPTH)
            segments[0].stride[planes->depth_dim] = 1;
        segments[0].stride[fast] = depth;
        segments[0].stride[slow] = pitch / bytes;
        segments[1] = segments[0];
        segments[1].offset = segments[0].end * segments[0].stride[dim];
        segments[1].end = op->line.length;
        segments[1].begin = segments[1].end - tail;
        planes->halves[k].views[k == 0 ? BFFT_OUTPUT : BFFT_INPUT] = (bfft_view){
            .dim = dim, .real = real, .segment_count = tail ? 2 : 1, .segments = segments};
    }
}

static bfft_status complete_engine(bfft_cpu_pass *prepared, bfft_cpu_engine *engine,
                                   const bfft_cpu_context *context,
                                   const bfft_cpu_sweep_request *request)
{
    BFFT_TRY(bfft_cpu_engine_complete(engine, context, request));
    prepared->thread_bytes = bfft_max(prepared->thread_bytes, engine->scratch_bytes);
    return BFFT_OK;
}

/* The distances that choose an engine are those of one thread. */
static bfft_status try_direct(const bfft_cpu_pass *prepared, bfft_cpu_engine *engine,
                              const bfft_cpu_context *context, const bfft_pass *pass)
{
    bfft_cpu_distance distances[2];
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        bool in_plane = pass->views[side].segments != prepared->pass->views[side].segments;
        distances[side] = distance_of(
            context->caches, in_plane ? prepared->planes->bytes : prepared->field_bytes[side], 1);
    }
    return bfft_cpu_engine_try_direct(engine, context, pass, distances);
}

static bfft_status prepare_meeting(bfft_cpu_pass *prepared, const bfft_cpu_context *context)
{
    bfft_cpu_distance distances[2];
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++)
        distances[side] = distance_of(context->caches, prepared->field_bytes[side], 1);
    BFFT_POOL_NEW(context->pool, prepared->meeting, 1);
    BFFT_TRY(bfft_cpu_meeting_init(prepared->meeting, context, prepared->pass, distances));
    prepared->threads = (int)bfft_min(prepared->threads, prepared->meeting->tile_count);
    prepared->thread_bytes = prepared->meeting->scratch_bytes;
    return BFFT_OK;
}

/* Strided lines are fetched a plane ahead: a tile ahead would leave out each plane's first. */
static void make_room_for_backlog(bfft_cpu_pass *prepared, bfft_cpu_caches caches)
{
    plane_sweeps *planes = prepared->planes;
    const bfft_cpu_sweep *first = planes->sweeps[0].blocks;
    if (first && planes->sweeps[1].blocks && !planes->shared && first->load.neighbours &&
        first->strip_dim_count == 0 && first->load.distance == BFFT_IN_MEMORY &&
        3 * planes->bytes <= caches.outer) {
        planes->backlog_at = prepared->thread_bytes;
        int64_t addresses = bfft_cpu_sweep_list_size(first, BFFT_INPUT);
        prepared->thread_bytes +=
            bfft_round_up(addresses * (int64_t)sizeof(char *), BFFT_CACHE_LINE);
    }
}

static bfft_status prepare_planes(bfft_cpu_pass *prepared, const bfft_cpu_context *context,
                                  const bfft_cpu_sweep_request *whole)
{
    const bfft_pass *pass = prepared->pass;
    BFFT_POOL_NEW(context->pool, prepared->planes, 1);
    plane_sweeps *planes = prepared->planes;
    int64_t extent[BFFT_PASS_MAX_DIMS];
    memcpy(extent, pass->extent, sizeof extent);
    for (int k = 0; k < 2; k++) {
        const bfft_op *op = bfft_pass_transform(pass, k);
        int64_t positions =
            k == 0 ? bfft_line_output_count(&op->line) : bfft_line_input_count(&op->line);
        extent[op->line.dim] = op->window.count ? op->window.count : positions;
        /* Each half has its transform, and the twiddle that is next to it. */
        const bfft_op *first = k == 0 ? pass->ops : op,
                      *last = k == 0 ? op : &pass->ops[pass->op_count - 1];
        planes->halves[k] = *pass;
        planes->halves[k].op_count = (int)(last - first) + 1;
        memcpy(planes->halves[k].ops, first, (size_t)(last - first + 1) * sizeof *first);
    }
    planes->halves[0].scale = 1;
    planes->depth_dim = find_depth_dim(pass, extent, context->caches);
    planes->count = 1;
    for (int d = 0; d < pass->ndim; d++) {
        if (!is_plane_dim(prepared, d)) {
            planes->count *= extent[d];
            extent[d] = 1;
        }
    }
    describe_plane(planes, pass, extent);
    planes->shared =
        planes->count < INT64_C(4) * prepared->threads && planes->count % prepared->threads != 0;

    bool fits = distance_of(context->caches, planes->bytes, 1) == BFFT_IN_CORE_CACHE;
    for (int k = 0; k < 2; k++) {
        memcpy(planes->halves[k].extent, extent, sizeof extent);
        if (planes->depth_dim != NO_DEPTH)
            join_rows(&planes->halves[k], planes->depth_dim,
                      bfft_pass_transform(pass, !k)->line.dim);
        bfft_cpu_sweep_request half = *whole;
        half.pass = &planes->halves[k];
        half.threads = planes->shared ? prepared->threads : 1;
        half.distances[k == 0 ? BFFT_OUTPUT : BFFT_INPUT] =
            fits ? BFFT_IN_CORE_CACHE : BFFT_JUST_EVICTED;
        BFFT_TRY(try_direct(prepared, &planes->sweeps[k], context, half.pass));
        BFFT_TRY(complete_engine(prepared, &planes->sweeps[k], context, &half));
    }
    make_room_for_backlog(prepared, context->caches);
    return BFFT_OK;
}

/* A pass is large, so only a pointwise one, which must change, is copied. */
static bfft_status see_as_lines(bfft_cpu_pass *prepared)
{
    if (!bfft_pass_is_pointwise(prepared->pass))
        return BFFT_OK;
    bfft_pass *lines;
    BFFT_POOL_NEW(&prepared->pool, lines, 1);
    *lines = bfft_pass_as_lines(prepared->pass);
    prepared->pass = lines;
    return BFFT_OK;
}

static bfft_status prepare(bfft_cpu_pass *prepared, bfft_isa isa, int threads,
                           bfft_cpu_caches caches)
{
    BFFT_TRY(see_as_lines(prepared));
    const bfft_pass *pass = prepared->pass;
    bfft_cpu_context context = {isa, bfft_cpu_kernels_for(isa, pass->precision), pass->precision,
                                caches, &prepared->pool};
    int64_t loaded = bfft_pass_view_bytes(pass, BFFT_INPUT),
            stored = bfft_pass_view_bytes(pass, BFFT_OUTPUT);
    /* Less work than this does not pay for waking a thread. */
    int64_t least_share = 2 * caches.level1;
    prepared->threads = (int)bfft_max(bfft_min(threads, bfft_max(loaded, stored) / least_share), 1);

    if (bfft_pass_meeting(pass))
        return prepare_meeting(prepared, &context);

    BFFT_TRY(try_direct(prepared, &prepared->engine, &context, pass));
    const bfft_cpu_direct *direct = prepared->engine.direct;
    if (direct) {
        prepared->thread_bytes = direct->scratch_bytes;
        prepared->threads = (int)bfft_min(prepared->threads, direct->tile_count);
        if (direct->tile_count == 1)
            prepared->only_tile = bfft_cpu_direct_unwrap(direct);
        return BFFT_OK;
    }

    bfft_cpu_sweep_request request = {.pass = pass, .threads = prepared->threads};
    for (bfft_side role = 0; role < BFFT_OPERAND_COUNT; role++)
        request.distances[role] =
            distance_of(caches, prepared->field_bytes[role], prepared->threads);
    return bfft_pass_is_plane(pass)
               ? prepare_planes(prepared, &context, &request)
               : complete_engine(prepared, &prepared->engine, &context, &request);
}

bfft_status bfft_cpu_pass_create_for(bfft_cpu_pass **prepared, const bfft_pass *pass,
                                     const int64_t *field_bytes, bfft_isa isa, int threads,
                                     bfft_cpu_caches caches)
{
    bfft_cpu_pass *made = calloc(1, sizeof *made);
    if (!made)
        return BFFT_OUT_OF_MEMORY();
    made->pass = pass;
    for (bfft_side role = 0; role < BFFT_OPERAND_COUNT; role++)
        made->field_bytes[role] =
            field_bytes ? field_bytes[role] : bfft_pass_view_bytes(pass, role);
    bfft_status status = prepare(made, isa, threads, caches);
    if (status != BFFT_OK) {
        bfft_cpu_pass_destroy(made);
        return status;
    }
    bfft_crew_prepare(made->threads);
    *prepared = made;
    return BFFT_OK;
}

bfft_status bfft_cpu_pass_create(bfft_cpu_pass **prepared, const bfft_pass *pass,
                                 const int64_t *field_bytes, bfft_isa isa, int threads)
{
    return bfft_cpu_pass_create_for(prepared, pass, field_bytes, isa, threads,
                                    bfft_cpu_cache_sizes());
}

void bfft_cpu_pass_destroy(bfft_cpu_pass *prepared)
{
    if (prepared)
        bfft_pool_free(&prepared->pool);
    free(prepared);
}

void bfft_cpu_pass_abandon_tables(const bfft_cpu_pass *prepared)
{
    bfft_cpu_tables_abandon(&prepared->pool);
}

int64_t bfft_cpu_pass_scratch_bytes(const bfft_cpu_pass *prepared)
{
    const plane_sweeps *planes = prepared->planes;
    int64_t plane_bytes = planes ? planes->bytes * (planes->shared ? 1 : prepared->threads) : 0;
    return prepared->threads * prepared->thread_bytes + plane_bytes;
}

bfft_status bfft_cpu_pass_count_bytes(const bfft_cpu_pass *prepared, bfft_cpu_table_tally *tally,
                                      int64_t *bytes)
{
    *bytes += (int64_t)sizeof *prepared + prepared->pool.bytes;
    return bfft_cpu_table_tally_add(tally, &prepared->pool);
}

/* One run of a pass, as all its threads see it. */
typedef struct pass_run {
    const bfft_cpu_pass *prepared;
    bfft_cpu_memory memory;
    char *scratch;
    bool calls_user;
    /* When threads share a plane, these say which, and which of its two sweeps is under way. */
    int64_t plane;
    int half;
} pass_run;

/* MPI may be called only by the thread that called the library. */
static bfft_cpu_memory memory_for(const pass_run *run, int member)
{
    bfft_cpu_memory memory = run->memory;
    if (member > 0)
        memory.callbacks.poll = NULL;
    return memory;
}

static char *scratch_for(const pass_run *run, int member)
{
    return run->scratch ? run->scratch + member * run->prepared->thread_bytes : NULL;
}

static void *plane_for(const pass_run *run, int member)
{
    return scratch_for(run, run->prepared->threads) + member * run->prepared->planes->bytes;
}

static void find_plane(const bfft_cpu_pass *prepared, int64_t index, int64_t *origin)
{
    const bfft_pass *pass = prepared->pass;
    memset(origin, 0, BFFT_PASS_MAX_DIMS * sizeof *origin);
    for (int d = pass->ndim - 1; d >= 0 && index > 0; d--) {
        if (!is_plane_dim(prepared, d)) {
            origin[d] = index % pass->extent[d];
            index /= pass->extent[d];
        }
    }
}

static void run_planes(const void *context, int member, int64_t first, int64_t end)
{
    const pass_run *run = context;
    const plane_sweeps *planes = run->prepared->planes;
    const bfft_cpu_engine *sweeps = planes->sweeps;
    void *plane = plane_for(run, member);
    bfft_cpu_memory memory = memory_for(run, member), in_scratch = {.buffers = &plane};
    char *own = scratch_for(run, member);
    bfft_cpu_prefetch next_plane = {0};
    for (int64_t index = first; index < end; index++) {
        int64_t origin[BFFT_PASS_MAX_DIMS];
        bfft_cpu_prefetch *backlog = planes->backlog_at && index + 1 < end ? &next_plane : NULL;
        if (backlog) {
            const char **list = (const char **)(own + planes->backlog_at);
            find_plane(run->prepared, index + 1, origin);
            bfft_cpu_prefetch_start(
                backlog, list,
                bfft_cpu_sweep_list(sweeps[0].blocks, BFFT_INPUT, &memory, origin, list),
                backlog->points);
        }
        find_plane(run->prepared, index, origin);
        bfft_cpu_engine_run(&sweeps[0], &memory, &in_scratch, origin, 0, sweeps[0].tile_count, own,
                            backlog);
        bfft_cpu_engine_run(&sweeps[1], &in_scratch, &memory, origin, 0, sweeps[1].tile_count, own,
                            backlog);
    }
}

static void run_tiles_of_shared_plane(const void *context, int member, int64_t first, int64_t end)
{
    const pass_run *run = context;
    void *plane = plane_for(run, 0);
    const bfft_cpu_memory ends[] = {memory_for(run, member), {.buffers = &plane}};
    int64_t origin[BFFT_PASS_MAX_DIMS];
    find_plane(run->prepared, run->plane, origin);
    bfft_cpu_engine_run(&run->prepared->planes->sweeps[run->half], &ends[run->half],
                        &ends[!run->half], origin, first, end, scratch_for(run, member), NULL);
}

static void run_tiles(const void *context, int member, int64_t first, int64_t end)
{
    static const int64_t origin[BFFT_PASS_MAX_DIMS] = {0};
    const pass_run *run = context;
    bfft_cpu_memory memory = memory_for(run, member);
    bfft_cpu_engine_run(&run->prepared->engine, &memory, &memory, origin, first, end,
                        scratch_for(run, member), NULL);
}

static void run_meeting(const void *context, int member, int64_t first, int64_t end)
{
    const pass_run *run = context;
    bfft_cpu_memory memory = memory_for(run, member);
    bfft_cpu_meeting_run(run->prepared->meeting, &memory, first, end, scratch_for(run, member));
}

static void share_out(const pass_run *run, bfft_work_fn function, int64_t count)
{
    bfft_crew_run(&(bfft_work){function, run, count, run->prepared->threads, run->calls_user});
}

/* It is kept out of line, so that a pass of one tile does not pay for its frame. */
__attribute__((noinline)) static void run_shared(const bfft_cpu_pass *prepared,
                                                 void *const *buffers,
                                                 const bfft_cpu_callbacks *callbacks, void *scratch)
{
    const bfft_pass *pass = prepared->pass;
    const plane_sweeps *planes = prepared->planes;
    int64_t unpolled = 0;
    pass_run run = {.prepared = prepared,
                    .memory = {.buffers = buffers,
                               .in_place = first_address(pass, &pass->views[BFFT_INPUT], buffers) ==
                                           first_address(pass, &pass->views[BFFT_OUTPUT], buffers),
                               .unpolled = &unpolled},
                    .scratch = scratch};
    if (callbacks)
        run.memory.callbacks = *callbacks;
    for (bfft_side role = 0; callbacks && role < BFFT_OPERAND_COUNT; role++)
        run.calls_user |= callbacks->views[role].fill || callbacks->views[role].take;

    if (prepared->meeting)
        share_out(&run, run_meeting, prepared->meeting->tile_count);
    else if (!planes)
        share_out(&run, run_tiles, prepared->engine.tile_count);
    else if (!planes->shared)
        share_out(&run, run_planes, planes->count);
    else
        for (; run.plane < planes->count; run.plane++)
            for (run.half = 0; run.half < 2; run.half++)
                share_out(&run, run_tiles_of_shared_plane, planes->sweeps[run.half].tile_count);
}

void bfft_cpu_pass_run(const bfft_cpu_pass *prepared, void *const *buffers,
                       const bfft_cpu_callbacks *callbacks, void *scratch)
{
    if (prepared->only_tile.call_count == 1)
        bfft_cpu_make_call(prepared->only_tile.calls, buffers, scratch);
    else if (prepared->only_tile.call_count > 1)
        bfft_cpu_follow_recipe(&prepared->only_tile, buffers, scratch);
    else
        run_shared(prepared, buffers, callbacks, scratch);
}
