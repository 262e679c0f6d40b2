/* Deciding whether a pass is direct, and choosing its tile.
 *
 * The lanes can run along the rows in memory, along another dimension after a transposition, or
 * along each line itself. Which is best depends on every extent, so each way is rehearsed and the
 * cheapest kept. */
#include "kernels/cpu/direct/tile.h"

#include "base/arithmetic.h"
#include "kernels/cpu/direct/dfts.h"
#include "kernels/cpu/direct/direct.h"
#include "kernels/cpu/kernels.h"

#include <math.h>

#define CACHE_WAY_BYTES 4096

static bool is_plain_view(const bfft_pass *pass, bfft_side side)
{
    const bfft_view *view = &pass->views[side];
    const bfft_line *line = &pass->ops[side == BFFT_INPUT ? 0 : pass->op_count - 1].line;
    if (view->callbacks || view->lookup.present ||
        view->segment_count > BFFT_CPU_MAX_DIRECT_SEGMENTS ||
        view->real != (line->kind == (side == BFFT_INPUT ? BFFT_LINE_R2C : BFFT_LINE_C2R)))
        return false;
    int64_t covered = 0;
    for (const bfft_segment *s = view->segments; s < view->segments + view->segment_count; s++) {
        if (!bfft_segment_is_native(s) || s->re_scale != 1 || s->im_scale != 1 ||
            s->begin != covered)
            return false;
        covered = s->end;
    }
    return covered == bfft_pass_positions(pass, side);
}

static bool is_plain(const bfft_pass *pass)
{
    if (pass->op_count != 1 + bfft_pass_is_plane(pass))
        return false;
    for (int k = 0; k < pass->op_count; k++) {
        const bfft_op *op = &pass->ops[k];
        bfft_line_kind real_kind = k == 0 ? BFFT_LINE_R2C : BFFT_LINE_C2R;
        bool is_dft = op->line.kind == BFFT_LINE_FORWARD || op->line.kind == BFFT_LINE_BACKWARD ||
                      op->line.kind == real_kind ||
                      (pass->op_count == 1 && op->line.kind == BFFT_LINE_C2R);
        if (op->kind != BFFT_OP_TRANSFORM || op->window.count || !is_dft || op->line.length == 1)
            return false;
    }
    return is_plain_view(pass, BFFT_INPUT) && is_plain_view(pass, BFFT_OUTPUT);
}

typedef struct search {
    const bfft_cpu_writer *writer;
    const bfft_pass *pass;
    int64_t budget,
        most_bytes; /* of a tile: what it grows to, and what its lines may force it to */
    bool has_few_lines;
    /* What every tile has of each dimension that it must span: the lines, and the rows in memory.
     */
    bfft_cpu_tile core;
    /* The other dimensions, by increasing stride. */
    int outer_count, outer[BFFT_PASS_MAX_DIMS];
    bfft_cpu_tile best;
    double least;
} search;

static int place_in(const bfft_cpu_tile *tile, int dim)
{
    for (int place = 0; place < tile->dim_count; place++)
        if (tile->dims[place] == dim)
            return place;
    return BFFT_CPU_NO_DIM;
}

static void add_dim(bfft_cpu_tile *tile, int dim, int64_t count)
{
    tile->dims[tile->dim_count++] = dim;
    tile->cut = count;
    tile->bytes *= count;
}

static int row_dim_of(const bfft_pass *pass, bfft_side side)
{
    for (int dim = 0; dim < pass->ndim; dim++)
        if (pass->extent[dim] > 1 && pass->views[side].segments[0].stride[dim] == 1)
            return dim;
    return BFFT_CPU_NO_DIM;
}

/* Adds as much of a dimension as the budget allows, in multiples of `unit`. Returns whether that
 * was all of it. */
static bool grow(bfft_cpu_tile *tile, const bfft_pass *pass, int dim, int64_t unit, int64_t budget)
{
    int64_t extent = pass->extent[dim], most = bfft_max(budget / tile->bytes / unit, 1) * unit;
    int64_t even = bfft_round_up(bfft_ceil_div(extent, bfft_ceil_div(extent, most)), unit);
    add_dim(tile, dim, bfft_min(even, extent));
    return tile->cut == extent;
}

static bool has_kernels(const search *s, const bfft_line *line, bool folded)
{
    const bfft_pass *pass = s->pass;
    if (bfft_cpu_has_rounds(line->length))
        return true;
    const bfft_view *reals = &pass->views[line->kind == BFFT_LINE_C2R ? BFFT_OUTPUT : BFFT_INPUT];
    bool paired = bfft_line_is_real(line) && reals->segment_count == 1 &&
                  reals->segments[0].stride[line->dim] == 1;
    int64_t prime = paired ? bfft_line_complex_length(line) : line->length;
    /* Given enough lines, blocks have quicker rounds for the smaller primes. */
    return folded && (s->has_few_lines || prime > BFFT_CPU_MAX_RADIX) && bfft_cpu_has_rader(prime);
}

/* Rehearses the tile whose transforms have their rows along those dimensions of the pass. */
static void consider(search *s, int first_row_dim, int last_row_dim)
{
    const bfft_pass *pass = s->pass;
    const bfft_cpu_direct_kernels *kernels = s->writer->kernels;
    int64_t budget = s->budget;
    bfft_cpu_tile tile = s->core;
    bool whole = true;
    for (int side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        int dim = row_dim_of(pass, (bfft_side)side);
        if (place_in(&tile, dim) == BFFT_CPU_NO_DIM && dim != first_row_dim) {
            if (tile.dim_count == BFFT_CPU_TILE_DIMS - 1 ||
                pass->extent[dim] > s->most_bytes / tile.bytes)
                return;
            add_dim(&tile, dim, pass->extent[dim]);
        }
    }
    if (place_in(&tile, first_row_dim) == BFFT_CPU_NO_DIM) {
        bool real = pass->views[BFFT_INPUT].real || pass->views[BFFT_OUTPUT].real;
        int64_t unit = bfft_max(real ? kernels->real_lanes : kernels->lanes,
                                BFFT_CACHE_LINE / bfft_cpu_element_bytes(s->writer, false));
        whole = grow(&tile, pass, first_row_dim, unit, budget);
    }
    for (int k = 0; k < pass->op_count; k++) {
        int dim = k == 0 ? first_row_dim : last_row_dim;
        tile.row_dims[k] = place_in(&tile, dim);
        if (!has_kernels(s, &pass->ops[k].line, dim == pass->ops[k].line.dim))
            return;
    }
    if (tile.bytes > s->most_bytes)
        return;
    for (int i = 0; i < s->outer_count && whole && tile.dim_count < BFFT_CPU_TILE_DIMS; i++)
        if (place_in(&tile, s->outer[i]) == BFFT_CPU_NO_DIM)
            whole = grow(&tile, pass, s->outer[i], 1, budget);

    bfft_cpu_writer rehearsal = *s->writer;
    rehearsal.rehearses = true;
    /* A lone line has no other way to weigh against this one. */
    if (s->outer_count > 0 || pass->op_count > 1)
        bfft_cpu_tile_write(&rehearsal, pass, &tile);
    double cost = rehearsal.cost / (double)tile.bytes;
    if (cost < s->least) {
        s->least = cost;
        s->best = tile;
    }
}

static void list_outer_dims(search *s)
{
    const int64_t *stride = s->pass->views[BFFT_INPUT].segments[0].stride;
    for (int dim = 0; dim < s->pass->ndim; dim++) {
        if (s->pass->extent[dim] == 1 || place_in(&s->core, dim) != BFFT_CPU_NO_DIM)
            continue;
        int at = s->outer_count++;
        for (; at > 0 && bfft_abs(stride[s->outer[at - 1]]) > bfft_abs(stride[dim]); at--)
            s->outer[at] = s->outer[at - 1];
        s->outer[at] = dim;
    }
}

/* Whether the rows in memory are too short to fill a block's lanes, or to pay for turning them. */
static bool starves_blocks(const bfft_cpu_context *context, const bfft_pass *pass, int row_dim)
{
    int64_t row = pass->extent[row_dim], lanes = context->kernels->lanes;
    if (row_dim == pass->views[BFFT_INPUT].dim || row_dim == pass->views[BFFT_OUTPUT].dim)
        return row < 16;
    return row < 2 * lanes && row % lanes != 0;
}

/* Whether more legs of one butterfly fall into a set of the first cache than it has ways. Vectors
 * that are shorter than a cache line then fetch each line several times. */
static bool crowds_cache(const bfft_cpu_context *context, const bfft_pass *pass, bfft_side side)
{
    const bfft_view *view = &pass->views[side];
    int64_t length = pass->extent[view->dim], radix = bfft_cpu_first_radix(length);
    if (radix == 0 || context->kernels->vector_bytes >= BFFT_CACHE_LINE)
        return false;
    int64_t leg = view->segments[0].stride[view->dim] * (length / radix) *
                  bfft_element_bytes(pass->precision, view->real);
    return bfft_min(leg & -leg, CACHE_WAY_BYTES) * radix > context->caches.level1;
}

/* Blocks prefetch as they compute, stream their stores, and have room for wide rows. So they take
 * over as the data gets further away, unless they starve or each plane is small. These are measured
 * limits. */
static void set_limits(search *s, int loaded, int stored, const bfft_cpu_distance *distances)
{
    const bfft_cpu_context *context = s->writer->context;
    const bfft_pass *pass = s->pass;
    int64_t level1 = context->caches.level1;
    bool in_memory =
             distances[BFFT_INPUT] == BFFT_IN_MEMORY || distances[BFFT_OUTPUT] == BFFT_IN_MEMORY,
         in_core = distances[BFFT_INPUT] == BFFT_IN_CORE_CACHE &&
                   distances[BFFT_OUTPUT] == BFFT_IN_CORE_CACHE,
         contiguous = loaded == stored && loaded == pass->views[BFFT_INPUT].dim;
    /* Short bursts of prefetches overlap with the arithmetic, and long ones stall it. */
    s->budget = level1 / (in_memory && contiguous ? 16 : 4);
    /* The margins admit the extra position of a half spectrum. */
    if (bfft_pass_is_plane(pass))
        s->most_bytes = level1 / 2 + level1 / 32;
    else if (starves_blocks(context, pass, loaded) || starves_blocks(context, pass, stored))
        s->most_bytes = BFFT_CPU_LARGEST_TILE(context->caches);
    else if (!contiguous &&
             (crowds_cache(context, pass, BFFT_INPUT) || crowds_cache(context, pass, BFFT_OUTPUT)))
        s->most_bytes = 0;
    else if (contiguous ? !in_memory : in_core)
        s->most_bytes = level1 + level1 / 32;
}

bool bfft_cpu_tile_choose(bfft_cpu_tile *tile, const bfft_cpu_writer *writer, const bfft_pass *pass,
                          const bfft_cpu_distance *distances)
{
    if (!is_plain(pass))
        return false;
    int loaded = row_dim_of(pass, BFFT_INPUT), stored = row_dim_of(pass, BFFT_OUTPUT);
    if (loaded == BFFT_CPU_NO_DIM || stored == BFFT_CPU_NO_DIM)
        return false;
    search s = {writer, pass, .core = {.bytes = bfft_cpu_element_bytes(writer, false)},
                .least = INFINITY};
    set_limits(&s, loaded, stored, distances);
    for (int k = 0; k < pass->op_count; k++) {
        const bfft_line *line = &pass->ops[k].line;
        add_dim(&s.core, line->dim,
                bfft_min(bfft_line_input_count(line), bfft_line_output_count(line)));
    }
    if (s.core.bytes > s.most_bytes)
        return false;
    list_outer_dims(&s);
    s.has_few_lines =
        s.outer_count == 0 ||
        (s.outer_count == 1 && 2 * pass->extent[s.outer[0]] <= writer->context->kernels->lanes);

    int first = s.core.dims[0], last = s.core.dims[pass->op_count - 1];
    for (int i = 0; i < s.outer_count; i++)
        if (i < 2 || s.outer[i] == stored)
            consider(&s, s.outer[i], s.outer[i]);
    if (first != last)
        consider(&s, last, first);
    if (loaded == stored && (loaded == first || loaded == last))
        consider(&s, loaded, loaded);
    *tile = s.best;
    return s.least < INFINITY;
}
