/* A meeting goes a tile at a time through an array in scratch, which is laid out as the callback
 * wants its values. One half fills the array and another empties it. Each is a pass of its own: a
 * transform, or a copy if the meeting has none. So all of a tile is loaded before any is stored. */
#include "kernels/cpu/meeting.h"

#include "base/arithmetic.h"
#include "base/assertions.h"
#include "base/status.h"

#include <string.h>

/* Shorter spans than this spend much of their time on the call. */
#define LONG_SPAN 16
#define RUNS_AHEAD 2

/* The tiles of one width. */
typedef struct bfft_cpu_meeting_tile {
    bfft_pass halves[BFFT_SIDE_COUNT];
    bfft_segment in_scratch;
    bfft_cpu_engine engines[BFFT_SIDE_COUNT];
    bool fetched_ahead[BFFT_SIDE_COUNT];
    bfft_cpu_runs runs; /* as the callback gets them */
    int64_t span;       /* the elements of one call: a whole run, or 1 */
} meeting_tile;

static bool has_lines(const bfft_cpu_meeting *m)
{
    return bfft_pass_line_count(m->pass) > 0;
}

static int64_t line_positions(const bfft_cpu_meeting *m)
{
    return has_lines(m) ? bfft_line_output_count(bfft_pass_first_line(m->pass)) : 1;
}

static bool can_span(const bfft_cpu_meeting *m, int dim)
{
    return dim != m->op->line.dim && m->operand.view->segments[0].index_step[dim] == 1;
}

static int64_t least_stride(const bfft_cpu_meeting *m, int dim)
{
    return bfft_min(bfft_cpu_view_stride(&m->pass->views[BFFT_INPUT], dim),
                    bfft_cpu_view_stride(&m->pass->views[BFFT_OUTPUT], dim));
}

static void order_loops(bfft_cpu_meeting *m)
{
    const bfft_pass *pass = m->pass;
    for (int d = 0; d < pass->ndim; d++) {
        if (d == m->op->line.dim || d == m->operand.line_dim || pass->extent[d] == 1)
            continue;
        int k = m->loop_count++;
        for (; k > 0 && least_stride(m, m->loop_dims[k - 1]) > least_stride(m, d); k--)
            m->loop_dims[k] = m->loop_dims[k - 1];
        m->loop_dims[k] = d;
    }
}

/* Whether neighbouring lines are nearer in memory than neighbouring positions. */
static bool lies_in_rows(const bfft_cpu_meeting *m)
{
    return least_stride(m, m->cut_dim) < least_stride(m, m->operand.line_dim);
}

static int64_t choose_width(const bfft_cpu_meeting *m, const bfft_cpu_context *context, bool far)
{
    const bfft_pass *pass = m->pass;
    /* The halves need one more dimension, to count the tiles. */
    if (m->loop_count == 0 || pass->ndim == BFFT_PASS_MAX_DIMS)
        return 1;
    bfft_cpu_caches caches = context->caches;
    int64_t lanes = context->kernels->lanes, element = m->operand.element_bytes;
    int64_t line_bytes = line_positions(m) * m->op->line.length * element;
    bool in_rows = lies_in_rows(m);
    /* Two blocks for each entry halve the fixed cost of the halves' own tiles. */
    int64_t width = 2 * lanes, room = caches.level2 / 2;
    if (in_rows || m->spans_follow_cut)
        width = bfft_max(width, BFFT_PREFETCH_BYTES / element);
    /* Long rows in memory are worth a tile that spills from the second cache. */
    if (in_rows && far) {
        width = 2 * BFFT_CPU_ROW_BYTES / element;
        room = bfft_max(room, caches.outer / 4);
    }
    /* Short lines share the fixed cost of a tile. */
    while (2 * width <= caches.level1 / 2 / line_bytes)
        width *= 2;
    while (width > 1 && width > (width > lanes ? room : caches.outer) / line_bytes)
        width /= 2;
    /* Tiles of nearly equal width leave no narrow one at the end. */
    int64_t extent = pass->extent[m->cut_dim], tiles = bfft_max((extent + width / 2) / width, 1);
    if (width > lanes)
        width = bfft_round_up(bfft_ceil_div(extent, tiles), lanes);
    return bfft_min(width, extent);
}

static void cut_into_tiles(bfft_cpu_meeting *m, const bfft_cpu_context *context, bool far)
{
    order_loops(m);
    m->cut_dim = m->loop_count > 0 ? m->loop_dims[0] : m->op->line.dim;
    int64_t along_line = can_span(m, m->operand.line_dim) ? line_positions(m) : 1;
    m->spans_follow_cut = !has_lines(m) || (along_line < LONG_SPAN && can_span(m, m->cut_dim) &&
                                            along_line < m->pass->extent[m->cut_dim]);
    m->width = choose_width(m, context, far);
    /* Rows that stay rows need no transposing. */
    m->spans_follow_cut |= lies_in_rows(m) && can_span(m, m->cut_dim) && m->width >= LONG_SPAN;
    m->tile_count = 1;
    for (int k = 0; k < m->loop_count; k++) {
        m->loop_extents[k] = bfft_ceil_div(m->pass->extent[m->loop_dims[k]], k == 0 ? m->width : 1);
        m->tile_count *= m->loop_extents[k];
    }
}

/* Each span is followed by those of its other entries, and then by the next span. */
static void lay_out_values(const bfft_cpu_meeting *m, meeting_tile *tile, int64_t width)
{
    int line_dim = m->operand.line_dim, coupled = m->op->line.dim;
    int64_t positions = line_positions(m), element = m->operand.element_bytes;
    bfft_cpu_runs *runs = &tile->runs;
    *runs = m->spans_follow_cut ? (bfft_cpu_runs){m->cut_dim, line_dim, width, positions, 0, NULL}
                                : (bfft_cpu_runs){line_dim, m->cut_dim, positions, width, 0, NULL};
    /* An odd number of cache lines spreads the runs over all cache sets. */
    runs->pitch =
        (bfft_ceil_div(runs->length * m->op->line.length * element, BFFT_CACHE_LINE) | 1) *
        BFFT_CACHE_LINE;
    tile->span = can_span(m, runs->along) ? runs->length : 1;
    bfft_segment *segment = &tile->in_scratch;
    *segment = (bfft_segment){
        .end = has_lines(m) ? positions : m->op->line.length, .re_scale = 1, .im_scale = 1};
    segment->stride[runs->across] = runs->pitch / element;
    segment->stride[runs->along] = tile->span > 1 ? 1 : m->op->line.length;
    /* The coordinate along the cut then counts tiles, which all use the same array. */
    if (m->width == 1)
        segment->stride[m->cut_dim] = 0;
    segment->stride[coupled] = tile->span;
}

/* The engines count from 0 along the dimensions of their own tiles. So a step from one of our tiles
 * to the next is a dimension of its own, after those of the pass. */
static bfft_status add_tile_dim(const bfft_cpu_meeting *m, bfft_pass *half, bfft_view *view,
                                bfft_pool *pool)
{
    int added = half->ndim++;
    half->extent[added] = 1;
    view->axis_of[added] = view->axis_of[m->cut_dim];
    view->lookup.weight[added] = view->lookup.weight[m->cut_dim] * m->width;
    const bfft_segment *given = view->segments;
    BFFT_POOL_NEW(pool, view->segments, view->segment_count);
    for (int s = 0; s < view->segment_count; s++) {
        view->segments[s] = given[s];
        view->segments[s].stride[added] = given[s].stride[m->cut_dim] * m->width;
        view->segments[s].index_step[added] = given[s].index_step[m->cut_dim] * m->width;
    }
    return BFFT_OK;
}

static bfft_status describe_half(const bfft_cpu_meeting *m, meeting_tile *tile, bfft_side side,
                                 int64_t width, bfft_pool *pool)
{
    const bfft_pass *pass = m->pass;
    bfft_pass *half = &tile->halves[side];
    *half = (bfft_pass){.precision = pass->precision,
                        .ndim = pass->ndim,
                        .scale = side == BFFT_OUTPUT ? pass->scale : 1};
    memcpy(half->extent, pass->extent, sizeof half->extent);
    for (int k = 0; k < m->loop_count; k++)
        half->extent[m->loop_dims[k]] = k == 0 ? width : 1;
    bfft_line line = {BFFT_LINE_COPY, m->op->line.dim, m->op->line.length};
    if (has_lines(m)) {
        line = bfft_pass_transform(pass, (int)side)->line;
        half->extent[m->op->line.dim] = m->op->entries[side];
    }
    bfft_pass_add_op(half, (bfft_op){.kind = BFFT_OP_TRANSFORM, .line = line});
    half->views[side] = pass->views[side];
    half->views[!side] = (bfft_view){.dim = line.dim,
                                     .real = m->op->real_values,
                                     .segment_count = 1,
                                     .segments = &tile->in_scratch};
    BFFT_ASSERT(has_lines(m) || pass->views[side].real == m->op->real_values);
    return m->width > 1 ? add_tile_dim(m, half, &half->views[side], pool) : BFFT_OK;
}

static bfft_status prepare_half(bfft_cpu_meeting *m, meeting_tile *tile, bfft_side side,
                                const bfft_cpu_context *context, bfft_cpu_distance distance)
{
    const bfft_pass *half = &tile->halves[side];
    bfft_cpu_sweep_request request = {.pass = half, .threads = 1};
    request.distances[side] = distance;
    BFFT_TRY(bfft_cpu_engine_try_direct(&tile->engines[side], context, half, request.distances));
    /* Far memory is fetched a whole tile ahead, and not by the half, unless that streams to it. */
    int64_t row_bytes = half->extent[m->cut_dim] * m->operand.element_bytes;
    bool streams = side == BFFT_OUTPUT && distance == BFFT_IN_MEMORY && has_lines(m) &&
                   bfft_cpu_view_stride(&half->views[side], m->cut_dim) == 1 &&
                   row_bytes >= BFFT_CPU_ROW_BYTES;
    if (distance >= BFFT_IN_OUTER_CACHE && !streams)
        request.distances[side] = BFFT_JUST_EVICTED;
    int64_t entries = m->op->entries[side], lanes = context->kernels->lanes;
    request.poor_lanes[m->op->line.dim] = entries < 4 * lanes && entries % lanes != 0;
    BFFT_TRY(bfft_cpu_engine_complete(&tile->engines[side], context, &request));
    tile->fetched_ahead[side] = tile->engines[side].blocks && request.distances[side] != distance;
    m->backlog_at = bfft_max(m->backlog_at, tile->engines[side].scratch_bytes);
    return BFFT_OK;
}

static bfft_status prepare_tile(bfft_cpu_meeting *m, meeting_tile **made, int64_t width,
                                const bfft_cpu_context *context, const bfft_cpu_distance *distances)
{
    BFFT_POOL_NEW(context->pool, *made, 1);
    lay_out_values(m, *made, width);
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        BFFT_TRY(describe_half(m, *made, side, width, context->pool));
        BFFT_TRY(prepare_half(m, *made, side, context, distances[side]));
    }
    return BFFT_OK;
}

/* How many addresses it takes to fetch a tile ahead. */
static int64_t backlog_size(const meeting_tile *tile)
{
    int64_t addresses = 0;
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++)
        if (tile->fetched_ahead[side])
            addresses += bfft_cpu_sweep_list_size(tile->engines[side].blocks, side);
    return addresses;
}

bfft_status bfft_cpu_meeting_init(bfft_cpu_meeting *meeting, const bfft_cpu_context *context,
                                  const bfft_pass *pass, const bfft_cpu_distance *distances)
{
    bfft_cpu_meeting *m = meeting;
    const bfft_op *op = bfft_pass_meeting(pass);
    *m = (bfft_cpu_meeting){
        .pass = pass,
        .op = op,
        .operand = {.precision = pass->precision,
                    .view = &pass->views[op->view],
                    .role = op->view,
                    .ndim = pass->ndim,
                    .line_dim = pass->views[BFFT_INPUT].dim,
                    .element_bytes = bfft_element_bytes(pass->precision, op->real_values)}};
    cut_into_tiles(m, context, distances[BFFT_OUTPUT] == BFFT_IN_MEMORY);
    BFFT_TRY(prepare_tile(m, &m->whole, m->width, context, distances));
    m->last = m->whole;
    int64_t rest = pass->extent[m->cut_dim] % m->width;
    if (rest > 0)
        BFFT_TRY(prepare_tile(m, &m->last, rest, context, distances));

    int64_t addresses = bfft_max(backlog_size(m->whole), backlog_size(m->last));
    m->backlog_at = bfft_round_up(m->backlog_at, BFFT_CACHE_LINE);
    m->values_at =
        m->backlog_at + bfft_round_up(addresses * (int64_t)sizeof(char *), BFFT_CACHE_LINE);
    m->scratch_bytes = m->values_at + m->whole->runs.count * m->whole->runs.pitch;
    return BFFT_OK;
}

/* Where a tile starts, in the pass and in its halves. */
typedef struct tile_place {
    const meeting_tile *tile;
    int64_t in_pass[BFFT_PASS_MAX_DIMS], in_halves[BFFT_PASS_MAX_DIMS];
} tile_place;

static void find_tile(const bfft_cpu_meeting *m, int64_t index, tile_place *place)
{
    *place = (tile_place){.tile = m->whole};
    for (int k = 0; k < m->loop_count; index /= m->loop_extents[k++]) {
        int64_t turn = index % m->loop_extents[k];
        bool cut = k == 0 && m->width > 1;
        place->in_pass[m->loop_dims[k]] = cut ? turn * m->width : turn;
        place->in_halves[cut ? m->pass->ndim : m->loop_dims[k]] = turn;
        if (cut && turn + 1 == m->loop_extents[k])
            place->tile = m->last;
    }
}

static const char **list_memory(const bfft_cpu_memory *memory, const tile_place *place,
                                const char **list)
{
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        const bfft_cpu_sweep *sweep = place->tile->engines[side].blocks;
        if (place->tile->fetched_ahead[side] && !(side == BFFT_OUTPUT && memory->in_place))
            list = bfft_cpu_sweep_list(sweep, side, memory, place->in_halves, list);
    }
    return list;
}

/* The callback most likely reads the stored multiplier, if there is one. */
static void prefetch_operand(const bfft_cpu_meeting *m, const bfft_cpu_memory *memory,
                             const int64_t *at, const bfft_cpu_runs *runs)
{
    const bfft_segment *segment = m->operand.view->segments;
    if (!memory->buffers[segment->buffer] || segment->stride[runs->along] != 1)
        return;
    const char *first = bfft_cpu_address(&m->operand, memory, segment, at);
    int64_t bytes =
        runs->length * bfft_segment_bytes(segment, m->pass->precision, m->operand.view->real);
    for (int64_t k = 0; k < bfft_min(bytes, 2 * BFFT_CPU_ROW_BYTES); k += BFFT_CACHE_LINE)
        __builtin_prefetch(first + k);
}

/* Each run is filled up just before its call, while it is in the first cache. */
static void meet(const bfft_cpu_meeting *m, const bfft_cpu_memory *memory, const tile_place *place,
                 char *values)
{
    const meeting_tile *tile = place->tile;
    bfft_cpu_runs one = tile->runs;
    one.count = 1;
    bfft_cpu_side all_entries = m->operand;
    all_entries.element_bytes *= m->op->line.length;
    int64_t all = tile->span * all_entries.element_bytes;
    /* A copy has filled its gaps with zeros itself. */
    int64_t loaded = has_lines(m) ? all / m->op->line.length * m->op->entries[BFFT_INPUT] : all;
    int64_t at[BFFT_PASS_MAX_DIMS], ahead[BFFT_PASS_MAX_DIMS];
    memcpy(at, place->in_pass, sizeof at);
    memcpy(ahead, at, sizeof at);
    for (int64_t run = 0; run < tile->runs.count; run++, at[one.across]++, values += one.pitch) {
        ahead[one.across] = at[one.across] + RUNS_AHEAD;
        if (run + RUNS_AHEAD < tile->runs.count)
            prefetch_operand(m, memory, ahead, &one);
        for (int64_t k = 0; loaded < all && k * tile->span < one.length; k++)
            memset(values + k * all + loaded, 0, (size_t)(all - loaded));
        if (bfft_cpu_has_callback(&m->operand, memory))
            bfft_cpu_call_back(&all_entries, memory, m->operand.view->segments, at, one, values);
    }
}

void bfft_cpu_meeting_run(const bfft_cpu_meeting *meeting, const bfft_cpu_memory *memory,
                          int64_t first, int64_t end, char *scratch)
{
    void *values = scratch + meeting->values_at;
    const bfft_cpu_memory in_scratch = {.buffers = &values};
    const char **list = (const char **)(scratch + meeting->backlog_at);
    bool looks_ahead = meeting->values_at > meeting->backlog_at;
    bfft_cpu_prefetch next_tile = {0};
    tile_place places[2];
    find_tile(meeting, first, &places[first % 2]);
    for (int64_t index = first; index < end; index++) {
        const tile_place *now = &places[index % 2];
        tile_place *next = &places[(index + 1) % 2];
        find_tile(meeting, index + 1, next);
        bfft_cpu_prefetch *backlog = looks_ahead && index + 1 < end ? &next_tile : NULL;
        if (backlog)
            bfft_cpu_prefetch_start(backlog, list, list_memory(memory, next, list),
                                    backlog->points);
        const bfft_cpu_engine *halves = now->tile->engines;
        bfft_cpu_engine_run(&halves[BFFT_INPUT], memory, &in_scratch, now->in_halves, 0,
                            halves[BFFT_INPUT].tile_count, scratch, backlog);
        meet(meeting, memory, now, values);
        bfft_cpu_engine_run(&halves[BFFT_OUTPUT], &in_scratch, memory, now->in_halves, 0,
                            halves[BFFT_OUTPUT].tile_count, scratch, backlog);
    }
}
