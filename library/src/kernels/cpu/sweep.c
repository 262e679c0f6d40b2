/* Preparing a sweep: the lane dimension, the size of a tile, and how each side is accessed. */
#include "kernels/cpu/sweep.h"

#include "base/arithmetic.h"
#include "base/status.h"

#include <string.h>

static bool has_unit_stride(const bfft_view *view, int dim, bool either_sign)
{
    for (int s = 0; s < view->segment_count; s++) {
        int64_t stride = view->segments[s].stride[dim];
        if (stride != 1 && !(either_sign && stride == -1))
            return false;
    }
    return true;
}

static int64_t stride_of(const bfft_view *view, int dim)
{
    return bfft_abs(view->segments[0].stride[dim]);
}

/* Lanes want to be neighbours in memory, above all for the store, unless positions are. */
static double lane_cost(const bfft_cpu_sweep_request *request, int dim, int64_t lanes)
{
    double cost = request->extent[dim] < lanes ? 1e3 : 0;
    for (int store = 0; store < 2; store++) {
        const bfft_view *view = store ? request->store : request->load;
        double stride = (double)stride_of(view, dim);
        bool columns = stride_of(view, request->line->dim) == 1;
        cost += (columns ? 1 : 100 + store) * stride / (stride + 4);
    }
    return cost;
}

static int64_t least_stride(const bfft_cpu_sweep_request *request, int dim)
{
    return bfft_min(stride_of(request->load, dim), stride_of(request->store, dim));
}

static void choose_dimensions(bfft_cpu_sweep *sweep, const bfft_cpu_sweep_request *request)
{
    int line_dim = request->line->dim;
    int64_t lanes = sweep->kernels->lanes;
    sweep->lane_dim = line_dim;
    for (int d = 0; d < request->ndim; d++)
        if (d != line_dim && request->extent[d] > 1 &&
            (sweep->lane_dim == line_dim ||
             lane_cost(request, d, lanes) < lane_cost(request, sweep->lane_dim, lanes)))
            sweep->lane_dim = d;
    sweep->lane_extent = sweep->lane_dim == line_dim ? 1 : request->extent[sweep->lane_dim];

    for (int d = 0; d < request->ndim; d++) {
        sweep->extent[d] = request->extent[d];
        if (d == line_dim || d == sweep->lane_dim || request->extent[d] == 1)
            continue;
        int k = sweep->strip_dim_count++;
        for (; k > 0 && least_stride(request, sweep->strip_dims[k - 1]) > least_stride(request, d);
             k--)
            sweep->strip_dims[k] = sweep->strip_dims[k - 1];
        sweep->strip_dims[k] = d;
    }
}

static bfft_status order_rows(bfft_cpu_port *port, const bfft_cpu_line *line, bfft_pool *pool)
{
    const bfft_cpu_fft *fft = &line->fft;
    bool store = port->side.store;
    if (!bfft_cpu_line_is_plain(line) || port->side.view->real || port->gaps || port->arithmetic)
        return BFFT_OK;
    int stage = store ? fft->stage_count - 1 : 0;
    if (!bfft_cpu_fft_radix(fft, stage)->first_from_rows || (store && stage == 0))
        return BFFT_OK;
    BFFT_POOL_NEW(pool, port->row_order, fft->length);
    int64_t radix = fft->stages[stage].radix, butterflies = fft->length / radix;
    bool reversed = !store && line->kind == BFFT_LINE_BACKWARD;
    for (int64_t q = 0, p = 0; q < radix; q++)
        for (int64_t j = 0; j < butterflies; j++, p++)
            port->row_order[reversed && p > 0 ? fft->length - p : p] = (int32_t)(j * radix + q);
    return BFFT_OK;
}

static bfft_status prepare_port(bfft_cpu_sweep *sweep, const bfft_cpu_context *context,
                                const bfft_cpu_sweep_request *request, bool store)
{
    const bfft_view *view = store ? request->store : request->load;
    const bfft_line *line = request->line;
    bfft_cpu_port *port = store ? &sweep->store : &sweep->load;
    *port = (bfft_cpu_port){
        .side = {view, store, request->ndim, line->dim,
                 bfft_element_bytes(context->precision, view->real)},
        .distance = store ? request->store_distance : request->load_distance,
        .count = store ? bfft_line_output_count(line) : bfft_line_input_count(line),

        .rows = sweep->lane_dim != line->dim && has_unit_stride(view, sweep->lane_dim, false),
        .neighbours = sweep->lane_dim != line->dim && has_unit_stride(view, sweep->lane_dim, true),
        .columns = has_unit_stride(view, line->dim, false),
        .arithmetic = view->modulation.kind != BFFT_MODULATE_NONE};
    int64_t covered = 0;
    for (int s = 0; s < view->segment_count; s++) {
        const bfft_segment *segment = &view->segments[s];
        covered += segment->end - segment->begin;
        port->arithmetic |= segment->re_factor != 1 || segment->im_factor != 1;
    }
    bool fills_pairs = line->kind == BFFT_LINE_R2C && line->length % 2 == 0;
    port->gaps = covered < port->count || (!store && view->real && !fills_pairs);
    const int64_t *index_step = view->segments[0].index_step;
    port->spans_are_rows = view->callbacks && sweep->lane_dim != line->dim &&
                           index_step[sweep->lane_dim] == 1 &&
                           (index_step[line->dim] != 1 ||
                            stride_of(view, sweep->lane_dim) < stride_of(view, line->dim));
    if (view->modulation.kind == BFFT_MODULATE_TWIDDLE)
        BFFT_TRY(bfft_cpu_twiddles_init(&port->twiddles, context->pool, view->modulation.period,
                                        bfft_line_is_backward(line)));
    return BFFT_OK;
}

static bool suits_dense(const bfft_cpu_port *port, bool real)
{
    return port->columns && !port->arithmetic && !port->spans_are_rows &&
           port->side.view->real == real;
}

static int64_t count_lines(const bfft_cpu_sweep *sweep)
{
    int64_t lines = sweep->lane_extent;
    for (int k = 0; k < sweep->strip_dim_count; k++)
        lines *= sweep->extent[sweep->strip_dims[k]];
    return lines;
}

/* Real lines untangle without shuffles in blocks, which wins while those stay in the first cache.
 */
static bool prefers_blocks(const bfft_cpu_sweep *sweep, const bfft_cpu_context *context,
                           const bfft_line *line)
{
    int64_t half = bfft_cpu_complex_length(line);
    return half != line->length && !bfft_length_is_rough(half) &&
           count_lines(sweep) >= 4 * sweep->kernels->lanes &&
           half * 2 * sweep->kernels->vector_bytes <= context->caches.level1 / 2;
}

/* Lines too few to fill a block are better folded with narrower vectors than not at all. */
static const bfft_cpu_kernels *dense_kernels(const bfft_cpu_sweep *sweep,
                                             const bfft_cpu_context *context, const bfft_line *line)
{
    if (!suits_dense(&sweep->load, line->kind == BFFT_LINE_R2C) ||
        !suits_dense(&sweep->store, line->kind == BFFT_LINE_C2R) ||
        prefers_blocks(sweep, context, line))
        return NULL;
    for (int isa = (int)context->isa; isa >= 0; isa--) {
        const bfft_cpu_kernels *kernels = bfft_cpu_kernels_for((bfft_isa)isa, context->precision);
        if (bfft_cpu_dense_line_fits(kernels, line))
            return kernels;
        if (2 * count_lines(sweep) > kernels->lanes)
            break;
    }
    return NULL;
}

static bfft_status prepare_line(bfft_cpu_sweep *sweep, bfft_cpu_context context,
                                const bfft_cpu_sweep_request *request)
{
    const bfft_cpu_kernels *dense = dense_kernels(sweep, &context, request->line);
    if (dense) {
        sweep->kernels = context.kernels = dense;
        BFFT_TRY(bfft_cpu_dense_line_init(&sweep->dense, &context, request->line, request->scale));
        sweep->is_dense = true;
        sweep->block_lines = 1;
        sweep->block_bytes = sweep->dense.scratch_bytes;
        sweep->stage_points = sweep->dense.stage_points;
        return BFFT_OK;
    }
    BFFT_TRY(bfft_cpu_line_init(&sweep->line, &context, request->line, request->scale));
    sweep->block_lines = sweep->kernels->lanes;
    sweep->block_bytes = sweep->line.block_bytes;
    sweep->stage_points = sweep->line.stage_points;
    sweep->load.slots = sweep->line.input_slots;
    sweep->store.slots = sweep->line.output_slots;
    BFFT_TRY(order_rows(&sweep->load, &sweep->line, context.pool));
    return order_rows(&sweep->store, &sweep->line, context.pool);
}

/* How many bytes of each row a tile should take. */
static int64_t wanted_row_bytes(const bfft_cpu_port *port)
{
    if (port->spans_are_rows)
        return 16 * BFFT_CACHE_LINE;
    if (!port->neighbours)
        return 0;
    return port->distance == BFFT_IN_MEMORY ? BFFT_CPU_ROW_BYTES : BFFT_CACHE_LINE;
}

static void choose_tile(bfft_cpu_sweep *sweep, bfft_cpu_caches caches, int threads)
{
    int64_t lanes = sweep->block_lines, strips = count_lines(sweep) / sweep->lane_extent;
    int64_t width = bfft_max(wanted_row_bytes(&sweep->load) / sweep->load.side.element_bytes,
                             wanted_row_bytes(&sweep->store) / sweep->store.side.element_bytes);
    int64_t blocks = bfft_max(width / lanes, 1);
    /* Short lines share the fixed cost of a tile. */
    while (blocks < 32 && 2 * blocks * sweep->block_bytes <= caches.level1 / 3)
        blocks *= 2;
    while (blocks > 1 && (blocks * sweep->block_bytes > bfft_max(caches.level2, caches.outer / 2) ||
                          strips * sweep->lane_extent < blocks * lanes * threads ||
                          blocks * lanes >= 2 * sweep->lane_extent))
        blocks /= 2;
    sweep->tile_blocks = blocks;
    sweep->tiles_per_strip = bfft_ceil_div(sweep->lane_extent, blocks * lanes);
    sweep->tile_count = strips * sweep->tiles_per_strip;
}

/* The cache lines at the ends of a run are read anyway, so only long runs repay a second copy. */
static void choose_streaming(bfft_cpu_sweep *sweep, bfft_cpu_caches caches)
{
    bfft_cpu_port *store = &sweep->store;
    int64_t bytes = store->side.element_bytes;
    if (store->distance != BFFT_IN_MEMORY)
        return;
    if (store->columns)
        store->streams_copies = store->count * bytes >= caches.level1 / 4;
    else
        store->carries = store->rows &&
                         sweep->tile_blocks * sweep->block_lines * bytes >= BFFT_CACHE_LINE &&
                         sweep->lane_extent * bytes >= BFFT_CPU_ROW_BYTES;
}

static int64_t reserve(bfft_cpu_sweep *sweep, int64_t bytes)
{
    int64_t at = sweep->scratch_bytes;
    sweep->scratch_bytes += bfft_round_up(bytes, BFFT_CACHE_LINE);
    return at;
}

static void lay_out_scratch(bfft_cpu_sweep *sweep)
{
    int64_t lines = sweep->tile_blocks * sweep->block_lines;
    reserve(sweep, sweep->tile_blocks * sweep->block_bytes);
    sweep->spare_at = reserve(sweep, (sweep->line.input_is_spare ? sweep->tile_blocks : 1) *
                                         sweep->line.block_bytes);
    sweep->carry_at =
        reserve(sweep, sweep->store.carries ? sweep->store.count * BFFT_CACHE_LINE : 0);
    for (int store = 0; store < 2; store++) {
        const bfft_cpu_port *port = store ? &sweep->store : &sweep->load;
        int64_t bytes = lines * (port->count * port->side.element_bytes + BFFT_CACHE_LINE);
        int64_t runs = port->neighbours ? port->count : lines * port->side.view->segment_count;
        int64_t cache_lines = bytes / BFFT_CACHE_LINE + 2 * runs + BFFT_PREFETCH_GROUP;
        sweep->staging_at[store] =
            reserve(sweep, bytes + (port->carries ? port->count * BFFT_CACHE_LINE : 0));
        sweep->offsets_at[store] =
            reserve(sweep, port->row_order ? port->count * (int64_t)sizeof(ptrdiff_t) : 0);
        sweep->prefetch_at[store] = reserve(sweep, cache_lines * (int64_t)sizeof(ptrdiff_t));
    }
}

bfft_status bfft_cpu_sweep_init(bfft_cpu_sweep *sweep, const bfft_cpu_context *context,
                                const bfft_cpu_sweep_request *request)
{
    memset(sweep, 0, sizeof *sweep);
    sweep->kernels = context->kernels;

    choose_dimensions(sweep, request);
    BFFT_TRY(prepare_port(sweep, context, request, false));
    BFFT_TRY(prepare_port(sweep, context, request, true));
    BFFT_TRY(prepare_line(sweep, *context, request));
    choose_tile(sweep, context->caches, request->threads);
    /* With tiles larger than a core's cache, prefetched lines would be gone before their use. */
    if (!sweep->is_dense && sweep->tile_blocks * sweep->block_bytes > context->caches.level2)
        sweep->load.distance = BFFT_IN_CORE_CACHE;
    choose_streaming(sweep, context->caches);
    lay_out_scratch(sweep);
    return BFFT_OK;
}
