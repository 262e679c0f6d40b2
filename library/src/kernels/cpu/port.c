/* Loads and stores one tile, segment by segment. The quickest way is for a round to access the view
 * itself. Next is a move between the view and the blocks, and last is the way through the staging
 * array. */
#include "kernels/cpu/region.h"

#include "base/arithmetic.h"

#include <string.h>

bfft_cpu_staging bfft_cpu_staging_of(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile)
{
    const bfft_cpu_port *port = transfer->port;
    if (bfft_cpu_is_indirect(transfer, tile->loose))
        return port->spans_are_rows && !tile->loose ? BFFT_STAGED_ROWS : BFFT_STAGED_COLUMNS;
    if (transfer->stream && port->streams_copies)
        return BFFT_STAGED_COLUMNS;
    return BFFT_NOT_STAGED;
}

void bfft_cpu_exchange_runs(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                            bfft_cpu_staging layout, const bfft_segment *segment,
                            const bfft_cpu_region *staged)
{
    if (transfer->port->listed) {
        bfft_cpu_exchange_listed(transfer, tile, layout, staged);
        return;
    }
    const bfft_cpu_side *side = &transfer->port->side;
    int lane_dim = transfer->sweep->lane_dim;
    bool rows = layout == BFFT_STAGED_ROWS;
    int64_t positions = segment->end - segment->begin;
    int64_t pitch = (rows ? staged->step : staged->line_step) * staged->element_bytes;
    bfft_cpu_runs runs =
        rows ? (bfft_cpu_runs){lane_dim, side->line_dim, tile->lines, positions, pitch, NULL}
             : (bfft_cpu_runs){side->line_dim, lane_dim, positions, tile->loose ? 1 : tile->lines,
                               pitch,          NULL};
    runs.prefetch = transfer->prefetch;
    for (int64_t k = 0; k < (tile->loose ? tile->lines : 1); k++)
        (transfer->callback ? bfft_cpu_call_back : bfft_cpu_convert_runs)(
            side, transfer->memory, segment, tile->at[k], runs, staged->origin + k * pitch);
}

/* How many regions a line is made of. */
static int count_regions(const bfft_cpu_port *port)
{
    return port->listed ? 1 : port->side.view->segment_count;
}

/* The rows in no segment are all one row in scratch: of zeros for a load, and unused for a store.
 */
static void point_at_void(const bfft_cpu_transfer *transfer, const char *base, ptrdiff_t *offsets)
{
    const bfft_cpu_port *port = transfer->port;
    const bfft_view *view = port->side.view;
    ptrdiff_t offset =
        (ptrdiff_t)((uintptr_t)(transfer->scratch + port->void_at) - (uintptr_t)base);
    for (int s = 0; s <= view->segment_count; s++) {
        int64_t end = s < view->segment_count ? view->segments[s].begin : port->count;
        for (int64_t p = s ? view->segments[s - 1].end : 0; p < end; p++)
            offsets[port->row_order[p]] = offset;
    }
}

bool bfft_cpu_find_rows(bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile, bfft_cpu_rows *rows)
{
    const bfft_cpu_port *port = transfer->port;
    const bfft_view *view = port->side.view;
    if (port->listed)
        return bfft_cpu_look_up_rows(transfer, tile, rows);
    bfft_cpu_staging layout = bfft_cpu_staging_of(transfer, tile);
    if (!port->row_order || tile->loose || layout == BFFT_STAGED_COLUMNS ||
        (layout == BFFT_NOT_STAGED && !(port->rows && port->native)))
        return false;
    ptrdiff_t *offsets = (ptrdiff_t *)(transfer->scratch + port->offsets_at);
    bfft_cpu_region first = bfft_cpu_find_region(transfer, layout, view->segments);
    *rows = (bfft_cpu_rows){bfft_cpu_first_line(transfer, tile, &first), offsets,
                            2 * transfer->sweep->kernels->vector_bytes};
    for (int s = 0; s < view->segment_count && !transfer->offsets_valid; s++) {
        bfft_cpu_region part = bfft_cpu_find_region(transfer, layout, &view->segments[s]);
        ptrdiff_t offset = (ptrdiff_t)((uintptr_t)bfft_cpu_first_line(transfer, tile, &part) -
                                       (uintptr_t)rows->base);
        for (int64_t p = part.begin; p < part.end; p++, offset += part.step * part.element_bytes)
            offsets[port->row_order[p]] = offset;
    }
    transfer->offsets_valid = true;
    if (port->gaps)
        point_at_void(transfer, rows->base, offsets);
    return true;
}

static void clear_gaps(const bfft_cpu_transfer *transfer, bfft_cpu_blocks blocks)
{
    const bfft_cpu_port *port = transfer->port;
    const bfft_view *view = port->side.view;
    for (int s = 0; s <= view->segment_count; s++) {
        int64_t begin = s ? view->segments[s - 1].end : 0;
        int64_t end = s < view->segment_count ? view->segments[s].begin : port->count;
        bfft_cpu_clear_positions(transfer, blocks, begin, end);
    }
}

void bfft_cpu_load_tile(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile, bool by_round)
{
    const bfft_cpu_sweep *sweep = transfer->sweep;
    const bfft_cpu_port *port = transfer->port;
    const bfft_view *view = port->side.view;
    bool indirect = bfft_cpu_is_indirect(transfer, tile->loose);
    if (by_round && !indirect)
        return;
    bfft_cpu_staging layout = bfft_cpu_staging_of(transfer, tile);
    char *spare = transfer->scratch + sweep->spare_at;
    bfft_cpu_blocks blocks = {sweep->lines[0].input_is_spare ? spare : transfer->scratch,
                              sweep->block_bytes, tile->blocks};
    if (port->clears && !by_round)
        memset(blocks.work, 0, (size_t)(blocks.count * blocks.pitch));
    else if (port->gaps && !by_round)
        clear_gaps(transfer, blocks);
    if (port->listed && bfft_cpu_move_listed_rows(transfer, tile, blocks))
        return;
    for (int s = 0; s < count_regions(transfer->port); s++) {
        bfft_cpu_region where = bfft_cpu_find_region(transfer, layout, &view->segments[s]);
        if (indirect)
            bfft_cpu_exchange_runs(transfer, tile, layout, &view->segments[s], &where);
        if (!by_round)
            bfft_cpu_move_region(transfer, tile, &where, blocks, port->slots, false);
    }
    if (port->arithmetic)
        bfft_cpu_apply_arithmetic(transfer, tile, blocks.work,
                                  sweep->lines[0].input_is_spare ? transfer->scratch : spare);
}

void bfft_cpu_store_tile(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                         bool by_round)
{
    const bfft_cpu_sweep *sweep = transfer->sweep;
    const bfft_view *view = transfer->port->side.view;
    bool indirect = bfft_cpu_is_indirect(transfer, tile->loose);
    if (by_round && !indirect)
        return;
    bfft_cpu_staging layout = bfft_cpu_staging_of(transfer, tile);
    bfft_cpu_blocks blocks = {transfer->scratch + sweep->results_at, sweep->block_bytes,
                              tile->blocks};
    if (transfer->port->listed && bfft_cpu_move_listed_rows(transfer, tile, blocks))
        return;
    if (transfer->port->arithmetic)
        bfft_cpu_apply_arithmetic(transfer, tile, blocks.work, transfer->scratch + sweep->spare_at);
    for (int s = 0; s < count_regions(transfer->port); s++) {
        bfft_cpu_region where = bfft_cpu_find_region(transfer, layout, &view->segments[s]);
        if (bfft_cpu_streams_pieces(transfer, tile))
            bfft_cpu_stream_rows(transfer, tile, &where, blocks);
        else if (!by_round)
            bfft_cpu_move_region(transfer, tile, &where, blocks, transfer->port->slots, true);
        if (indirect)
            bfft_cpu_exchange_runs(transfer, tile, layout, &view->segments[s], &where);
        else if (layout != BFFT_NOT_STAGED)
            bfft_cpu_stream_lines(transfer, tile, &view->segments[s], &where);
    }
}

/* The lines of a tile, in the view if it is one whole piece, or else in the staging array. */
static bfft_cpu_lines dense_lines(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                                  bool staged)
{
    const bfft_segment *segment = transfer->port->side.view->segments;
    bfft_cpu_region where =
        bfft_cpu_find_region(transfer, staged ? BFFT_STAGED_COLUMNS : BFFT_NOT_STAGED, segment);
    return (bfft_cpu_lines){bfft_cpu_first_line(transfer, tile, &where) -
                                where.begin * where.element_bytes,
                            where.line_step * where.element_bytes};
}

static bool needs_staging(const bfft_cpu_transfer *transfer)
{
    return bfft_cpu_is_indirect(transfer, false) || transfer->port->gaps ||
           transfer->port->side.view->segment_count > 1;
}

/* Between the staging array and the view, whose lines are contiguous. */
static void exchange_staged(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile)
{
    const bfft_cpu_side *side = &transfer->port->side;
    for (int s = 0; s < count_regions(transfer->port); s++) {
        const bfft_segment *segment = &side->view->segments[s];
        bfft_cpu_region staged = bfft_cpu_staged_region(transfer, BFFT_STAGED_COLUMNS, segment);
        if (bfft_cpu_is_indirect(transfer, false)) {
            bfft_cpu_exchange_runs(transfer, tile, BFFT_STAGED_COLUMNS, segment, &staged);
            continue;
        }
        if (transfer->stream && transfer->port->streams_copies) {
            bfft_cpu_stream_lines(transfer, tile, segment, &staged);
            continue;
        }
        bfft_cpu_region real = bfft_cpu_find_region(transfer, BFFT_NOT_STAGED, segment);
        char *first = bfft_cpu_first_line(transfer, tile, &real);
        int64_t bytes = (segment->end - segment->begin) * side->element_bytes;
        for (int64_t k = 0; k < tile->lines; k++) {
            char *line = first + k * real.line_step * side->element_bytes;
            char *copy = staged.origin + k * staged.line_step * side->element_bytes;
            memcpy(side->store ? line : copy, side->store ? copy : line, (size_t)bytes);
        }
    }
}

void bfft_cpu_run_dense_tile(const bfft_cpu_transfer *load, const bfft_cpu_transfer *store,
                             const bfft_cpu_tile *tile)
{
    const bfft_cpu_sweep *sweep = load->sweep;
    bool load_staged = needs_staging(load),
         store_staged = needs_staging(store) || (store->stream && store->port->streams_copies);
    bfft_cpu_lines from = dense_lines(load, tile, load_staged),
                   to = dense_lines(store, tile, store_staged);

    if (load->port->gaps)
        memset(from.first, 0, (size_t)(tile->lines * from.pitch));
    if (load_staged)
        exchange_staged(load, tile);
    if (sweep->is_dense_trig)
        bfft_cpu_trig_dense_run(&sweep->dense_trig, &sweep->dense, to, from, tile->lines,
                                load->scratch, load->prefetch);
    else
        bfft_cpu_dense_line_run(&sweep->dense, to, from, tile->lines, load->scratch,
                                load->prefetch);
    if (store_staged)
        exchange_staged(store, tile);
}

static const char **list_plane(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                               bfft_cpu_region where, const char **list)
{
    const bfft_cpu_port *port = transfer->port;
    int64_t positions = where.end - where.begin;
    int64_t runs = port->neighbours ? positions : tile->lines;
    int64_t bytes = (port->neighbours ? tile->lines : positions) * where.element_bytes;
    int64_t pitch = (port->neighbours ? where.step : where.line_step) * where.element_bytes;
    const char *run = bfft_cpu_first_line(transfer, tile, &where);
    run -= port->neighbours && where.line_step < 0 ? bytes - where.element_bytes : 0;
    if (pitch >= bytes && pitch <= bytes + BFFT_CACHE_LINE) {
        bytes += (runs - 1) * pitch;
        runs = 1;
    }
    /* A cache line that a run shares with the tile before has been fetched for that. */
    run += BFFT_CACHE_LINE - 1;
    for (int64_t r = 0; r < runs; r++, run += pitch)
        for (int64_t k = 0; k < bytes; k += BFFT_PREFETCH_BYTES)
            *list++ = run + k;
    return list;
}

const char **bfft_cpu_list_memory(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                                  const char **list)
{
    if (transfer->port->listed)
        return bfft_cpu_list_looked_up_rows(transfer, tile, list);
    const bfft_view *view = transfer->port->side.view;
    for (int s = 0; s < view->segment_count; s++) {
        bfft_cpu_region where = bfft_cpu_find_region(transfer, BFFT_NOT_STAGED, &view->segments[s]);
        for (int k = 0; k < bfft_cpu_plane_count(&where); k++)
            list = list_plane(transfer, tile, bfft_cpu_plane(where, k), list);
    }
    return list;
}
