/* Preparing a sweep: the lane dimension, the size of a tile, and how each side is accessed. */
#include "kernels/cpu/sweep.h"

#include "base/arithmetic.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

/* A longer void row lets a table of looked-up rows serve more tiles, but takes more cache. */
#define MOST_VOID_BYTES 4096

static bool has_unit_stride(const bfft_view *view, int dim, bool either_sign)
{
    for (int s = 0; s < view->segment_count; s++) {
        int64_t stride = view->segments[s].stride[dim];
        if (stride != 1 && !(either_sign && stride == -1))
            return false;
    }
    return true;
}

/* Lanes want to be neighbours in memory, above all for the store, unless positions are. */
static double lane_cost(const bfft_cpu_sweep_request *request, int dim, int64_t lanes)
{
    double cost = request->pass->extent[dim] < lanes ? 1e3 : request->poor_lanes[dim] ? 500 : 0;
    for (int store = 0; store < 2; store++) {
        const bfft_view *view = &request->pass->views[store];
        double stride = (double)bfft_cpu_view_stride(view, dim);
        bool columns = bfft_cpu_view_stride(view, request->pass->views[BFFT_INPUT].dim) == 1;
        cost += (columns ? 1 : 100 + store) * stride / (stride + 4);
    }
    return cost;
}

static int64_t least_stride(const bfft_cpu_sweep_request *request, int dim)
{
    return bfft_min(bfft_cpu_view_stride(&request->pass->views[BFFT_INPUT], dim),
                    bfft_cpu_view_stride(&request->pass->views[BFFT_OUTPUT], dim));
}

static void choose_dimensions(bfft_cpu_sweep *sweep, const bfft_cpu_sweep_request *request)
{
    int line_dim = request->pass->views[BFFT_INPUT].dim;
    int64_t lanes = sweep->kernels->lanes;
    sweep->lane_dim = line_dim;
    for (int d = 0; d < request->pass->ndim; d++)
        if (d != line_dim && request->pass->extent[d] > 1 &&
            (sweep->lane_dim == line_dim ||
             lane_cost(request, d, lanes) < lane_cost(request, sweep->lane_dim, lanes)))
            sweep->lane_dim = d;
    sweep->lane_extent = sweep->lane_dim == line_dim ? 1 : request->pass->extent[sweep->lane_dim];

    for (int d = 0; d < request->pass->ndim; d++) {
        sweep->extent[d] = request->pass->extent[d];
        if (d == line_dim || d == sweep->lane_dim || request->pass->extent[d] == 1)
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
    /* Tangling in the rows saves a move for each run of listed rows, and the clearing of those
     * between them. */
    bool tangles =
        line->paired && !line->trig && line->kind == (store ? BFFT_LINE_R2C : BFFT_LINE_C2R);
    if (tangles && port->listed && port->rows && !port->side.view->real) {
        BFFT_POOL_NEW(pool, port->row_order, port->count);
        for (int32_t p = 0; p < port->count; p++)
            port->row_order[p] = p;
        return BFFT_OK;
    }
    if (!bfft_cpu_line_is_plain(line) || port->side.view->real || port->arithmetic)
        return BFFT_OK;
    int round = store ? fft->round_count - 1 : 0;
    if (store && (round == 0 || !bfft_cpu_fft_radix(fft, round)->last_to_rows))
        return BFFT_OK;
    BFFT_POOL_NEW(pool, port->row_order, fft->length);
    int64_t radix = fft->rounds[round].radix, butterflies = fft->length / radix;
    bool reversed = !store && line->kind == BFFT_LINE_BACKWARD;
    for (int64_t q = 0, p = 0; q < radix; q++)
        for (int64_t j = 0; j < butterflies; j++, p++)
            port->row_order[reversed && p > 0 ? fft->length - p : p] = (int32_t)(j * radix + q);
    return BFFT_OK;
}

static bfft_status make_twiddle_ratios(bfft_cpu_port *port, const bfft_cpu_context *context,
                                       int64_t step, bool backward)
{
    int64_t lanes = context->kernels->lanes, period = port->twiddles.period;
    if (step <= 0 || step > period / (4 * lanes * port->count))
        return BFFT_OK;
    bfft_cpu_exact_roots roots;
    BFFT_TRY(bfft_cpu_exact_roots_init(&roots, context->pool, period, backward));
    BFFT_TRY(bfft_cpu_new_table(&port->twiddle_ratios, context, port->count * lanes));
    for (int64_t k = 0; k < port->count * lanes; k++) {
        bfft_root root = bfft_cpu_exact_root(&roots, k / lanes * (k % lanes) * step);
        bfft_root_store(port->twiddle_ratios, context->precision, k,
                        (bfft_root){root.re - 1, root.im});
    }
    context->kernels->dense.split_table(port->twiddle_ratios, port->count * lanes);
    return BFFT_OK;
}

/* The ports are numbered like the views: the load, the store, and the middle if there is one. */
static bfft_cpu_port *port_of(bfft_cpu_sweep *sweep, int number)
{
    return number == BFFT_INPUT    ? &sweep->load
           : number == BFFT_OUTPUT ? &sweep->store
                                   : &sweep->middle;
}

/* Such a view is staged as if it had one segment with every position. Its scales go with the
 * elements, and so are applied on the way to or from the staging array. */
static void adapt_to_lookup(const bfft_cpu_sweep *sweep, bfft_cpu_port *port)
{
    port->listed = true;
    port->plain_lookup = port->native && !port->arithmetic;
    port->arithmetic = port->gaps = port->converts = port->columns = false;
    bool shares_entries = port->side.view->lookup.weight[sweep->lane_dim] == 0;
    port->neighbours = port->rows = port->rows && shares_entries;
    port->spans_are_rows = sweep->lane_dim != port->side.line_dim &&
                           (port->count == 1 || (port->rows && !port->side.view->callbacks) ||
                            (shares_entries && port->spans_are_rows));
}

static bfft_status prepare_port(bfft_cpu_sweep *sweep, const bfft_cpu_context *context,
                                const bfft_cpu_sweep_request *request, int number)
{
    const bfft_pass *pass = request->pass;
    const bfft_op *middle = number < BFFT_SIDE_COUNT ? NULL : bfft_pass_middle(pass);
    bfft_side role = middle ? middle->view : (bfft_side)number;
    const bfft_line *line = bfft_pass_first_line(pass);
    const bfft_view *view = &pass->views[role];
    const bfft_modulation *modulation = bfft_pass_modulation(pass, role);
    bool real_values = middle ? middle->real_values : view->real;
    bfft_cpu_port *port = port_of(sweep, number);
    *port = (bfft_cpu_port){
        .side = {.view = view,
                 .modulation = modulation,
                 .role = role,
                 .store = role == BFFT_OUTPUT,
                 .ndim = pass->ndim,
                 .line_dim = line->dim,
                 .element_bytes = bfft_element_bytes(context->precision, real_values),
                 .precision = context->precision,
                 .isa = context->isa},
        .distance = request->distances[role],
        .count = bfft_pass_positions(pass, role),
        .rows = sweep->lane_dim != line->dim && has_unit_stride(view, sweep->lane_dim, false),
        .neighbours = sweep->lane_dim != line->dim && has_unit_stride(view, sweep->lane_dim, true),
        .columns = has_unit_stride(view, line->dim, false),
        .real_values = real_values,
        .stored_bytes = INT64_MAX,
        .arithmetic = modulation->kind != BFFT_MODULATE_NONE};
    int64_t covered = 0;
    for (int s = 0; s < view->segment_count; s++) {
        const bfft_segment *segment = &view->segments[s];
        covered += segment->end - segment->begin;
        port->arithmetic |= segment->re_scale != 1 || segment->im_scale != 1;
        port->planar |= segment->imaginary != 0;
        port->narrow |= segment->format != BFFT_STORAGE_NATIVE;
        port->stored_bytes = bfft_min(port->stored_bytes,
                                      bfft_segment_bytes(segment, context->precision, view->real));
    }
    port->native = !port->planar && !port->narrow;
    port->converts = port->narrow && !port->rows;
    const bfft_line *fed = middle ? bfft_pass_last_line(pass) : line;
    bool takes_reals = bfft_line_is_trig(fed) || fed->kind == BFFT_LINE_R2C;
    port->gaps = covered < port->count;
    const int64_t *index_step = view->segments[0].index_step;
    bool across = sweep->lane_dim != line->dim &&
                  (line->length == 1 || bfft_cpu_view_stride(view, sweep->lane_dim) <
                                            bfft_cpu_view_stride(view, line->dim));
    if (view->callbacks)
        port->spans_are_rows = sweep->lane_dim != line->dim && index_step[sweep->lane_dim] == 1 &&
                               (index_step[line->dim] != 1 || across);
    else
        port->spans_are_rows = port->converts && across;
    if (view->lookup.present)
        adapt_to_lookup(sweep, port);
    port->clears = real_values && !takes_reals;
    port->takes_reals = takes_reals && real_values;
    if (modulation->kind != BFFT_MODULATE_TWIDDLE)
        return BFFT_OK;
    bool backward = bfft_line_is_backward(line);
    BFFT_TRY(bfft_cpu_twiddles_init(&port->twiddles, context->pool, modulation->period, backward));
    return make_twiddle_ratios(port, context, modulation->weight[sweep->lane_dim], backward);
}

static int64_t count_lines(const bfft_cpu_sweep *sweep)
{
    int64_t lines = sweep->lane_extent;
    for (int k = 0; k < sweep->strip_dim_count; k++)
        lines *= sweep->extent[sweep->strip_dims[k]];
    return lines;
}

/* For each point of the line's DFT, in the units of the rounds' costs. */
static double blocks_cost(const bfft_cpu_sweep *sweep, const bfft_cpu_context *context,
                          const bfft_line *dft, const bfft_cpu_trig *trig)
{
    const bfft_cpu_kernels *kernels = sweep->kernels;
    int64_t length = bfft_line_complex_length(dft), lines = count_lines(sweep);
    if (bfft_cpu_needs_convolution(length))
        return INFINITY;
    bfft_cpu_factors factors = bfft_cpu_fft_factor(length);
    /* Two moves transpose the lines, after which pairs untangle with no shuffles. */
    int64_t cost = bfft_cpu_factors_cost(&factors) + (length == dft->length ? 100 : 80);
    if (trig)
        cost += trig->method == BFFT_TRIG_MIXED ? 100 : 60;
    if (bfft_line_is_real(dft) && length == dft->length)
        cost = cost * 9 / 16;
    /* A block is as large as `lanes` folded lines. */
    int64_t bytes = length * 2 * kernels->vector_bytes;
    if (bytes > context->caches.level2 / 4 * 3)
        cost *= 2;
    else if (bytes > context->caches.level1 / 2)
        cost += bytes > 2 * context->caches.level1 ? cost / 4 : cost / 10;
    return (double)(cost * bfft_ceil_div(lines, kernels->lanes)) / (double)lines;
}

/* What a port adds to the cost of a dense line, over that of a block; INFINITY if it cannot serve
 * one. A strided cosine or sine is gathered if the lines are too few to fill a block, since its
 * long form takes several more sweeps. */
static double dense_port_cost(const bfft_cpu_sweep *sweep, const bfft_cpu_port *port, bool real,
                              bool trig)
{
    int64_t lanes = sweep->kernels->lanes;
    if (port->arithmetic || port->spans_are_rows || port->side.view->real != real)
        return INFINITY;
    if (port->listed)
        return 0;
    if (!port->columns)
        return trig && count_lines(sweep) < lanes ? 20 : INFINITY;
    /* The two planes can be moved straight to a block. */
    return port->planar && !port->narrow ? 30 / (double)lanes : 0;
}

/* NULL if blocks are faster. Narrower vectors can fold more lengths. */
static const bfft_cpu_kernels *dense_kernels(const bfft_cpu_sweep *sweep,
                                             const bfft_cpu_context *context, const bfft_line *dft,
                                             const bfft_cpu_trig *trig)
{
    double ports =
        dense_port_cost(sweep, &sweep->load, trig ? trig->real : dft->kind == BFFT_LINE_R2C, trig) +
        dense_port_cost(sweep, &sweep->store, trig ? trig->real : dft->kind == BFFT_LINE_C2R, trig);
    if (bfft_cpu_has_middle(sweep) || ports == INFINITY)
        return NULL;
    const bfft_cpu_kernels *best = NULL;
    double best_cost = blocks_cost(sweep, context, dft, trig);
    for (int isa = (int)context->isa; isa >= 0; isa--) {
        const bfft_cpu_kernels *kernels = bfft_cpu_kernels_for((bfft_isa)isa, context->precision);
        int64_t line = bfft_cpu_dense_line_cost(kernels, dft);
        int64_t steps = trig ? bfft_cpu_trig_dense_cost(kernels, trig) : 0;
        if (line == INT64_MAX || steps == INT64_MAX)
            continue;
        double cost = (double)(line + steps) / (double)kernels->lanes + ports;
        if (cost < best_cost) {
            best = kernels;
            best_cost = cost;
            if (bfft_length_is_rough(dft->length))
                break;
        }
    }
    return best;
}

static bfft_status prepare_dense(bfft_cpu_sweep *sweep, const bfft_cpu_context *context,
                                 const bfft_line *dft, const bfft_cpu_trig *trig, double scale)
{
    sweep->kernels = context->kernels;
    sweep->is_dense = true;
    sweep->is_dense_trig = trig != NULL;
    BFFT_TRY(bfft_cpu_dense_line_init(&sweep->dense, context, dft, trig ? 1 : scale));
    if (trig)
        BFFT_TRY(bfft_cpu_trig_dense_init(&sweep->dense_trig, context, trig, scale));
    sweep->block_lines = 1;
    sweep->block_bytes = sweep->dense.scratch_bytes + sweep->dense_trig.pitch;
    sweep->round_points = sweep->dense.round_points + sweep->dense_trig.round_points;
    for (int number = 0; number < BFFT_SIDE_COUNT; number++) {
        bfft_cpu_port *port = port_of(sweep, number);
        port->converts = !port->native || !port->columns;
        port->rows = port->neighbours = false;
    }
    return BFFT_OK;
}

static bfft_status prepare_line(bfft_cpu_sweep *sweep, bfft_cpu_context context,
                                const bfft_cpu_sweep_request *request)
{
    const bfft_pass *pass = request->pass;
    const bfft_line *dft = bfft_pass_first_line(pass);
    bfft_cpu_trig described, *trig = NULL;
    if (bfft_line_is_trig(dft)) {
        described = bfft_cpu_trig_describe(dft, pass->views[BFFT_INPUT].real);
        trig = &described;
        dft = &trig->dft;
    }
    const bfft_cpu_kernels *dense = dense_kernels(sweep, &context, dft, trig);
    if (dense) {
        context.kernels = dense;
        return prepare_dense(sweep, &context, dft, trig, pass->scale);
    }
    for (int i = 0; i < sweep->line_count; i++) {
        bfft_cpu_line *line = &sweep->lines[i];
        BFFT_TRY(bfft_cpu_line_init(line, &context, &bfft_pass_transform(pass, i)->line,
                                    pass->views[BFFT_INPUT].real,
                                    i == sweep->line_count - 1 ? pass->scale : 1));
        sweep->block_bytes = bfft_max(sweep->block_bytes, line->block_bytes);
        sweep->round_points += line->round_points;
    }
    sweep->chains = bfft_cpu_has_middle(sweep) && bfft_cpu_line_is_plain(sweep->lines) &&
                    sweep->lines[0].fft.round_count > 1;
    sweep->block_lines = sweep->kernels->lanes;
    sweep->load.slots = sweep->lines[0].input_slots;
    sweep->store.slots = bfft_cpu_last_line(sweep)->output_slots;
    BFFT_TRY(order_rows(&sweep->load, &sweep->lines[0], context.pool));
    return order_rows(&sweep->store, bfft_cpu_last_line(sweep), context.pool);
}

/* How many bytes of each row a tile should take. */
static int64_t wanted_row_bytes(const bfft_cpu_port *port)
{
    if (port->spans_are_rows && !(port->plain_lookup && port->rows))
        return 16 * BFFT_CACHE_LINE;
    if (!port->neighbours)
        return 0;
    if (port->distance == BFFT_IN_CORE_CACHE)
        return BFFT_CACHE_LINE;
    return port->distance == BFFT_IN_MEMORY ? BFFT_CPU_ROW_BYTES : BFFT_PREFETCH_BYTES;
}

static void choose_tile(bfft_cpu_sweep *sweep, bfft_cpu_caches caches, int threads)
{
    int64_t lanes = sweep->block_lines, strips = count_lines(sweep) / sweep->lane_extent;
    int64_t width = bfft_max(wanted_row_bytes(&sweep->load) / sweep->load.side.element_bytes,
                             wanted_row_bytes(&sweep->store) / sweep->store.side.element_bytes);
    /* A round trip computes twice as long on what it has fetched. */
    int64_t blocks = bfft_max(width / lanes / (bfft_cpu_has_middle(sweep) ? 2 : 1), 1);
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
static void choose_streaming(bfft_cpu_sweep *sweep)
{
    bfft_cpu_port *store = &sweep->store;
    int64_t bytes = store->stored_bytes;
    if (store->distance != BFFT_IN_MEMORY || store->converts || store->listed)
        return;
    const bfft_view *view = store->side.view;
    store->abuts = store->columns && store->native && !store->gaps && view->segment_count == 1 &&
                   sweep->lane_extent > 1 &&
                   view->segments[0].stride[sweep->lane_dim] == store->count;
    if (store->columns && store->native)
        store->streams_copies =
            store->count * bytes * (store->abuts ? sweep->tile_blocks * sweep->block_lines : 1) >=
            16 * BFFT_CACHE_LINE * view->segment_count;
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

static int64_t port_list_size(const bfft_cpu_port *port, int64_t lines)
{
    int64_t runs = port->neighbours ? port->count : lines * port->side.view->segment_count;
    return lines * port->count * port->side.element_bytes / BFFT_PREFETCH_BYTES +
           (port->planar ? 4 : 2) * runs;
}

int64_t bfft_cpu_sweep_list_size(const bfft_cpu_sweep *sweep, bfft_side side)
{
    const bfft_cpu_port *port = side == BFFT_INPUT ? &sweep->load : &sweep->store;
    return count_lines(sweep) / sweep->lane_extent * port_list_size(port, sweep->lane_extent);
}

static int64_t staging_bytes(const bfft_cpu_sweep *sweep, const bfft_cpu_port *port)
{
    const bfft_view *view = port->side.view;
    int64_t lines = sweep->tile_blocks * sweep->block_lines, bytes = port->side.element_bytes;
    bool whole_tile = view->callbacks || port->converts || port->listed || port->streams_copies ||
                      (sweep->is_dense && (port->gaps || view->segment_count > 1));
    /* Loose tiles in a narrow format are staged, and they have one block. */
    int64_t columns = whole_tile ? lines : port->narrow ? sweep->block_lines : 0;
    int64_t most = columns * (port->count * bytes + BFFT_CACHE_LINE);
    if (port->carries)
        most = bfft_max(most, BFFT_CPU_MAX_PIECES * (lines * bytes + BFFT_CACHE_LINE));
    /* A block of the multiplier lies there, if no callback does. */
    return bfft_max(most + BFFT_CACHE_LINE, port == &sweep->middle ? sweep->block_bytes : 0);
}

static int64_t spare_blocks(const bfft_cpu_sweep *sweep)
{
    const bfft_modulation *before = sweep->load.side.modulation,
                          *after = sweep->store.side.modulation;
    if (sweep->lines[0].input_is_spare || bfft_cpu_has_middle(sweep) ||
        before->kind == BFFT_MODULATE_TABLE || after->kind == BFFT_MODULATE_TABLE)
        return sweep->tile_blocks;
    return bfft_cpu_line_uses_spare(sweep->lines) || before->kind == BFFT_MODULATE_TWIDDLE ||
           after->kind == BFFT_MODULATE_TWIDDLE;
}

static void choose_prefetching(bfft_cpu_sweep *sweep, bfft_cpu_caches caches)
{
    /* One transform of listed modes is over too soon to repay a list of what is in a cache. */
    bool brief = (sweep->load.listed || sweep->store.listed) && !bfft_cpu_has_middle(sweep);
    bfft_cpu_distance nearest = brief ? BFFT_IN_MEMORY : BFFT_IN_OUTER_CACHE;
    int64_t line_bytes = 0;
    bool lacks_rows = false;
    for (int number = 0; number <= sweep->line_count; number++) {
        bfft_cpu_port *port = port_of(sweep, number);
        port->prefetches = port->distance >= nearest && (port->neighbours || port->columns);
        line_bytes += port->prefetches ? port->count * port->side.element_bytes : 0;
        lacks_rows |= port->prefetches && port->rows && (port->listed || port->gaps);
    }
    /* Rows with others missing between them cost as much to list for a tile as for a strip. */
    sweep->fetches_strips = lacks_rows && sweep->strip_dim_count > 0 &&
                            sweep->lane_extent * line_bytes <= caches.level2 / 2;
}

static void lay_out_scratch(bfft_cpu_sweep *sweep)
{
    int64_t lines = sweep->tile_blocks * sweep->block_lines;
    /* A tile's list may include the loose lines at both ends of its strip. */
    int64_t fetched = bfft_max(lines + (sweep->is_dense ? 0 : 2 * BFFT_CPU_MAX_LANES),
                               sweep->fetches_strips ? sweep->lane_extent : 0);
    reserve(sweep, sweep->tile_blocks * sweep->block_bytes);
    sweep->spare_at = reserve(sweep, spare_blocks(sweep) * sweep->block_bytes);
    sweep->product_at = sweep->chains ? sweep->block_bytes : sweep->spare_at;
    sweep->results_at =
        bfft_cpu_has_middle(sweep) && !sweep->lines[1].input_is_spare ? sweep->product_at : 0;
    int64_t carried_rows = sweep->store.count * (sweep->store.planar ? 2 : 1);
    sweep->carry_at = reserve(sweep, (sweep->store.carries ? carried_rows : 1) * BFFT_CACHE_LINE);
    for (int number = 0; number <= sweep->line_count; number++) {
        bfft_cpu_port *port = port_of(sweep, number);
        port->staging_at = reserve(sweep, staging_bytes(sweep, port));
        port->offsets_at =
            reserve(sweep, port->row_order ? port->count * (int64_t)sizeof(ptrdiff_t) : 0);
        int64_t long_row = bfft_min(sweep->lane_extent, MOST_VOID_BYTES / port->side.element_bytes);
        port->void_lines = port->listed && port->rows ? bfft_max(long_row, lines) : lines;
        port->void_at = reserve(sweep, port->void_lines * port->side.element_bytes);
        sweep->backlog_room += port_list_size(port, fetched);
    }
    sweep->prefetch_at = reserve(sweep, 2 * sweep->backlog_room * (int64_t)sizeof(char *));
}

bfft_status bfft_cpu_sweep_init(bfft_cpu_sweep *sweep, const bfft_cpu_context *context,
                                const bfft_cpu_sweep_request *request)
{
    memset(sweep, 0, sizeof *sweep);
    sweep->kernels = context->kernels;

    sweep->line_count = bfft_pass_line_count(request->pass);
    choose_dimensions(sweep, request);
    for (int number = 0; number <= sweep->line_count; number++)
        BFFT_TRY(prepare_port(sweep, context, request, number));
    BFFT_TRY(prepare_line(sweep, *context, request));
    choose_tile(sweep, context->caches, request->threads);
    choose_streaming(sweep);
    choose_prefetching(sweep, context->caches);
    lay_out_scratch(sweep);
    return BFFT_OK;
}
