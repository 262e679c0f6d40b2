/* Running a sweep: cutting strips into tiles, and taking each through load, transform and store. */
#include "kernels/cpu/port.h"

#include "base/arithmetic.h"

#include <string.h>

typedef struct walker {
    const bfft_cpu_sweep *sweep;
    char *scratch;
    bfft_cpu_transfer load, store, middle;
    bfft_cpu_prefetch prefetch;
    int64_t tile_points; /* that the last whole tile took */
    bfft_cpu_prefetch *backlog;
    int64_t loose_count;
    bfft_cpu_coordinates loose[BFFT_CPU_MAX_LANES];
} walker;

/* A place in the sequence of tiles. Lines [begin, end) of the strip are in whole blocks. */
typedef struct cursor {
    bfft_cpu_coordinates at;
    int64_t tile;
    int64_t begin, end;
    bool aligned; /* the stored rows of its tiles start on cache lines */
} cursor;

static void run_tile(walker *w, const bfft_cpu_tile *tile)
{
    const bfft_cpu_sweep *sweep = w->sweep;
    if (sweep->is_dense) {
        bfft_cpu_run_dense_tile(&w->load, &w->store, tile);
        return;
    }
    bfft_cpu_blocks blocks = {w->scratch, sweep->block_bytes, tile->blocks};
    char *spare = w->scratch + sweep->spare_at;
    bfft_cpu_rows from_rows, to_rows;
    const bfft_cpu_rows *from = bfft_cpu_find_rows(&w->load, tile, &from_rows) ? &from_rows : NULL;
    const bfft_cpu_rows *to = bfft_cpu_find_rows(&w->store, tile, &to_rows) ? &to_rows : NULL;
    bfft_cpu_load_tile(&w->load, tile, from != NULL);
    bool only_last = false;
    if (bfft_cpu_has_middle(sweep)) {
        only_last = bfft_cpu_run_to_second_line(&w->middle, tile, from);
        from = NULL;
        blocks.work += sweep->results_at;
        spare -= sweep->results_at;
    }
    const bfft_cpu_line *line = bfft_cpu_last_line(sweep);
    int last = line->fft.round_count - 1;
    if (to && bfft_cpu_streams_pieces(&w->store, tile)) {
        if (!only_last)
            bfft_cpu_fft_run_rounds(&line->fft, &blocks, from, last, &w->prefetch);
        bfft_cpu_stream_last_round(&w->store, tile, &blocks, to);
        return;
    }
    if (!only_last)
        bfft_cpu_line_run(line, &blocks, spare, from, to, &w->prefetch);
    else if (to)
        bfft_cpu_fft_finish_part(&line->fft, &blocks, 0, line->fft.rounds[last].span, to,
                                 &w->prefetch);
    else
        for (int64_t b = 0; b < blocks.count; b++)
            bfft_cpu_fft_run_block(&line->fft, blocks.work + b * blocks.pitch, last, last + 1,
                                   &w->prefetch);
    bfft_cpu_store_tile(&w->store, tile, to != NULL);
}

static void run_loose_lines(walker *w)
{
    if (w->loose_count > 0)
        run_tile(w, &(bfft_cpu_tile){true, w->loose_count, 1, w->loose});
    w->loose_count = 0;
}

static void add_loose_lines(walker *w, const int64_t *at, int64_t begin, int64_t end)
{
    for (int64_t line = begin; line < end; line++) {
        memcpy(w->loose[w->loose_count], at, sizeof w->loose[0]);
        w->loose[w->loose_count++][w->sweep->lane_dim] = line;
        if (w->loose_count == w->sweep->kernels->lanes)
            run_loose_lines(w);
    }
}

/* How many lines of the strip come before the one at which every row starts a cache line; -1 if
 * there is no such line. */
static int64_t lines_before_alignment(const bfft_cpu_transfer *transfer, const int64_t *at)
{
    const bfft_cpu_side *side = &transfer->port->side;
    int64_t bytes = 0, element_bytes = transfer->port->stored_bytes;
    if (!transfer->port->rows || bfft_cpu_is_indirect(transfer, true))
        return -1;
    for (int s = 0; s < side->view->segment_count; s++) {
        const bfft_segment *segment = &side->view->segments[s];
        uintptr_t address = (uintptr_t)bfft_cpu_address(side, transfer->memory, segment, at);
        int64_t before = (int64_t)(-address % BFFT_CACHE_LINE);
        if ((s > 0 && before != bytes) ||
            segment->stride[side->line_dim] * element_bytes % BFFT_CACHE_LINE != 0)
            return -1;
        bytes = before;
    }
    return bytes % element_bytes == 0 ? bytes / element_bytes : -1;
}

static void enter_strip(const walker *w, cursor *c)
{
    const bfft_cpu_sweep *sweep = w->sweep;
    int64_t lanes = sweep->block_lines;
    c->at[sweep->lane_dim] = 0;
    c->begin = 0;
    int64_t before = sweep->is_dense ? -1 : lines_before_alignment(&w->store, c->at);
    /* Starting at an aligned line makes loose ones, which cost less where strips share their
     * blocks. But how twiddles round depends on a line's place in its block, which an address must
     * not decide. */
    bool shifts = sweep->lane_extent >= (sweep->strip_dim_count ? 4 : 16) * lanes &&
                  !sweep->load.twiddles.period && !sweep->store.twiddles.period;
    c->aligned = before == 0 || (before > 0 && shifts);
    c->begin = c->aligned ? before : 0;
    c->end = c->begin + ((sweep->lane_extent - c->begin) & -lanes);
}

static bfft_cpu_tile tile_at(const bfft_cpu_sweep *sweep, cursor *c)
{
    int64_t lanes = sweep->block_lines, width = sweep->tile_blocks * lanes;
    int64_t first = c->begin + c->tile * width;
    int64_t lines = bfft_max(bfft_min(width, c->end - first), 0);
    c->at[sweep->lane_dim] = first;
    return (bfft_cpu_tile){false, lines, lines == width ? sweep->tile_blocks : lines / lanes,
                           &c->at};
}

/* Returns false if there is none, and the coordinates are back at the first. */
static bool go_to_next_strip(const bfft_cpu_sweep *sweep, int64_t *at)
{
    for (int k = 0; k < sweep->strip_dim_count; k++) {
        int d = sweep->strip_dims[k];
        if (++at[d] < sweep->extent[d])
            return true;
        at[d] = 0;
    }
    return false;
}

static void advance(const walker *w, cursor *c)
{
    const bfft_cpu_sweep *sweep = w->sweep;
    if (++c->tile < sweep->tiles_per_strip)
        return;
    c->tile = 0;
    go_to_next_strip(sweep, c->at);
    enter_strip(w, c);
}

static bool wants_prefetch(const bfft_cpu_transfer *transfer)
{
    const bfft_cpu_port *port = transfer->port;
    /* A load callback most likely uses its buffer as the library would, and a prefetch cannot
     * fault. */
    bool has_buffer = transfer->memory->buffers[port->side.view->segments[0].buffer] != NULL;
    if (!port->prefetches || !has_buffer ||
        (port->side.store && (transfer->callback || transfer->memory->in_place)))
        return false;
    return !(transfer->stream && (port->carries || port->streams_copies));
}

static const char **list_all_ports(const walker *w, const bfft_cpu_tile *tile, const char **list)
{
    const bfft_cpu_transfer *transfers[] = {&w->load, &w->store, &w->middle};
    for (int i = 0; i < BFFT_COUNT_OF(transfers); i++)
        if (transfers[i]->port && wants_prefetch(transfers[i]))
            list = bfft_cpu_list_memory(transfers[i], tile, list);
    return list;
}

/* The tiles of a strip fetch the next one between them, if any of it is left to run. */
static void plan_strip_prefetch(walker *w, const cursor *now, int64_t tiles_left)
{
    const bfft_cpu_sweep *sweep = w->sweep;
    const char **first = (const char **)(w->scratch + sweep->prefetch_at), **end = first;
    bfft_cpu_coordinates at;
    memcpy(at, now->at, sizeof at);
    at[sweep->lane_dim] = 0;
    if (tiles_left > sweep->tiles_per_strip && go_to_next_strip(sweep, at))
        end = list_all_ports(w, &(bfft_cpu_tile){.lines = sweep->lane_extent, .at = &at}, end);
    int64_t blocks = (now->end - now->begin) / sweep->block_lines;
    bfft_cpu_prefetch_start(&w->prefetch, first, end, w->tile_points * blocks / sweep->tile_blocks);
}

/* While one tile runs, it fetches the next, with the loose lines beside it, and some backlog. */
static void plan_prefetch(walker *w, const cursor *next)
{
    const bfft_cpu_sweep *sweep = w->sweep;
    const char **first = (const char **)(w->scratch + sweep->prefetch_at), **end = first;
    int64_t width = sweep->tile_blocks * sweep->block_lines;
    int64_t begin = next && next->tile > 0 ? next->begin + next->tile * width : 0;
    if (next && begin < next->end) {
        int64_t limit = next->begin + (next->tile + 1) * width;
        bfft_cpu_coordinates at;
        memcpy(at, next->at, sizeof at);
        at[sweep->lane_dim] = begin;
        bfft_cpu_tile tile = {.lines = (limit >= next->end ? sweep->lane_extent : limit) - begin,
                              .at = &at};
        end = list_all_ports(w, &tile, end);
    }
    bfft_cpu_prefetch *backlog = w->backlog;
    if (backlog) {
        int64_t due = bfft_min(backlog->rate * w->tile_points / BFFT_PREFETCH_ONE + 1,
                               backlog->end - backlog->next);
        due = bfft_min(due, sweep->backlog_room);
        memcpy(end, backlog->next, (size_t)due * sizeof *end);
        backlog->next += due;
        end += due;
    }
    bfft_cpu_prefetch_start(&w->prefetch, first, end, w->tile_points);
}

static void start_transfer(walker *w, bfft_cpu_transfer *transfer, const bfft_cpu_port *port,
                           const bfft_cpu_memory *memory)
{
    memset(transfer, 0, sizeof *transfer);
    transfer->sweep = w->sweep;
    transfer->port = port;
    transfer->memory = memory;
    transfer->scratch = w->scratch;
    transfer->prefetch = &w->prefetch;
    transfer->callback = bfft_cpu_has_callback(&port->side, memory);
    if ((port->gaps || port->listed) && port->row_order && !port->side.store)
        memset(w->scratch + port->void_at, 0,
               (size_t)(port->void_lines * port->side.element_bytes));
    transfer->stream = port->side.store && !bfft_cpu_is_indirect(transfer, false) &&
                       port->distance == BFFT_IN_MEMORY && !memory->in_place;
}

static void place_cursor(const walker *w, cursor *c, const int64_t *origin, int64_t tile)
{
    const bfft_cpu_sweep *sweep = w->sweep;
    memcpy(c->at, origin, sizeof c->at);
    c->tile = tile > 0 ? tile % sweep->tiles_per_strip : 0;
    int64_t strip = tile > 0 ? tile / sweep->tiles_per_strip : 0;
    for (int k = 0; strip > 0; k++) {
        int d = sweep->strip_dims[k];
        c->at[d] = strip % sweep->extent[d];
        strip /= sweep->extent[d];
    }
    enter_strip(w, c);
}

const char **bfft_cpu_sweep_list(const bfft_cpu_sweep *sweep, bfft_side side,
                                 const bfft_cpu_memory *memory, const int64_t *origin,
                                 const char **list)
{
    const bfft_cpu_port *port = side == BFFT_INPUT ? &sweep->load : &sweep->store;
    if (!(port->neighbours || port->columns) || !memory->buffers[port->side.view->segments->buffer])
        return list;
    bfft_cpu_coordinates at;
    memcpy(at, origin, sizeof at);
    const bfft_cpu_transfer transfer = {.sweep = sweep, .port = port, .memory = memory};
    do
        list = bfft_cpu_list_memory(&transfer,
                                    &(bfft_cpu_tile){.lines = sweep->lane_extent, .at = &at}, list);
    while (go_to_next_strip(sweep, at));
    return list;
}

/* Whether the offsets between a view's rows are the same in all strips. */
static bool keeps_offsets(const bfft_cpu_port *port)
{
    return port->side.view->segment_count == 1 && !port->listed;
}

void bfft_cpu_sweep_run(const bfft_cpu_sweep *sweep, const bfft_cpu_memory *from,
                        const bfft_cpu_memory *to, const int64_t *origin, int64_t first,
                        int64_t end, char *scratch, bfft_cpu_prefetch *backlog)
{
    walker w;
    w.sweep = sweep;
    w.scratch = scratch;
    start_transfer(&w, &w.load, &sweep->load, from);
    start_transfer(&w, &w.store, &sweep->store, to);
    w.middle.port = NULL;
    if (bfft_cpu_has_middle(sweep))
        start_transfer(&w, &w.middle, &sweep->middle, from);
    w.prefetch = (bfft_cpu_prefetch){0};
    w.tile_points = sweep->tile_blocks * sweep->round_points;
    w.backlog = backlog;

    w.loose_count = 0;
    bool prefetches = sweep->load.prefetches || sweep->store.prefetches;
    cursor now, next;
    place_cursor(&w, &now, origin, first);
    for (int64_t t = first; t < end; t++) {
        if (t > first)
            now = next;
        bfft_cpu_tile tile = tile_at(sweep, &now);
        if (now.tile == 0) {
            w.load.offsets_valid &= keeps_offsets(&sweep->load);
            w.store.offsets_valid &= keeps_offsets(&sweep->store);
            add_loose_lines(&w, now.at, 0, now.begin);
        }
        if (t + 1 < end) {
            next = now;
            advance(&w, &next);
        }
        w.prefetch.points = 0;
        if (backlog || (prefetches && !sweep->fetches_strips))
            plan_prefetch(&w, t + 1 < end ? &next : NULL);
        else if (prefetches && now.tile == 0)
            plan_strip_prefetch(&w, &now, end - t);

        w.store.carry_in = w.store.carry_out;
        w.store.carry_out =
            !now.aligned && t + 1 < end && now.at[sweep->lane_dim] + tile.lines < now.end;
        if (tile.lines > 0)
            run_tile(&w, &tile);
        if (tile.blocks == sweep->tile_blocks)
            w.tile_points = w.prefetch.points;
        if (backlog)
            backlog->points += w.prefetch.points;
        bfft_cpu_count_work(from->callbacks.poll ? from : to,
                            tile.lines * sweep->store.count * sweep->store.side.element_bytes);
        if (now.tile == sweep->tiles_per_strip - 1)
            add_loose_lines(&w, now.at, now.end, sweep->lane_extent);
    }
    run_loose_lines(&w);
    if (w.store.stream)
        sweep->kernels->fence();
}
