/* Finds where the positions of a tile lie, in a view or in the staging array, and picks the kernel
 * that moves them to or from the blocks. */
#include "kernels/cpu/region.h"

#include "base/arithmetic.h"
#include "kernels/cpu/convert.h"

bfft_cpu_region bfft_cpu_staged_region(const bfft_cpu_transfer *transfer, bfft_cpu_staging layout,
                                       const bfft_segment *segment)
{
    const bfft_cpu_sweep *sweep = transfer->sweep;
    const bfft_cpu_port *port = transfer->port;
    int64_t bytes = port->side.element_bytes;
    int64_t step = layout == BFFT_STAGED_ROWS ? sweep->tile_blocks * sweep->kernels->lanes : 1;
    int64_t begin = port->listed ? 0 : segment->begin;
    return (bfft_cpu_region){
        .begin = begin,
        .end = port->listed ? port->count : segment->end,
        .origin = transfer->scratch + port->staging_at + BFFT_CACHE_LINE + begin * step * bytes,
        .step = step,
        .line_step = layout == BFFT_STAGED_ROWS
                         ? 1
                         : port->count + (port->abuts ? 0 : BFFT_CACHE_LINE / bytes),
        .real = port->real_values,
        .element_bytes = bytes};
}

bfft_cpu_region bfft_cpu_find_region(const bfft_cpu_transfer *transfer, bfft_cpu_staging layout,
                                     const bfft_segment *segment)
{
    if (layout != BFFT_NOT_STAGED)
        return bfft_cpu_staged_region(transfer, layout, segment);
    const bfft_cpu_side *side = &transfer->port->side;
    char *buffer = transfer->memory->buffers[segment->buffer];
    char *imaginary = segment->imaginary ? transfer->memory->buffers[segment->imaginary] : NULL;
    int64_t bytes = bfft_segment_bytes(segment, side->precision, side->view->real);
    return (bfft_cpu_region){.begin = segment->begin,
                             .end = segment->end,
                             .origin = buffer + segment->offset * bytes,
                             .strides = segment->stride,
                             .step = segment->stride[side->line_dim],
                             .line_step = segment->stride[transfer->sweep->lane_dim],
                             .real = side->view->real,
                             .element_bytes = bytes,
                             .format = segment->format,
                             .imaginary = imaginary ? imaginary + segment->offset * bytes : NULL};
}

void bfft_cpu_weigh_lines(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                          int64_t block, const int64_t *weights, int64_t *sums)
{
    int ndim = transfer->port->side.ndim;
    int64_t lanes = transfer->sweep->kernels->lanes, step = weights[transfer->sweep->lane_dim];
    sums[0] = bfft_cpu_dot(weights, tile->at[0], ndim) + block * lanes * step;
    for (int64_t l = 1; l < lanes; l++) {
        if (!tile->loose)
            sums[l] = sums[l - 1] + step;
        else
            sums[l] = l < tile->lines ? bfft_cpu_dot(weights, tile->at[l], ndim) : sums[l - 1];
    }
}

void bfft_cpu_find_lines(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                         int64_t block, const bfft_cpu_region *where, char **lines)
{
    int64_t lanes = transfer->sweep->kernels->lanes, offsets[BFFT_CPU_MAX_LANES];
    if (where->strides)
        bfft_cpu_weigh_lines(transfer, tile, block, where->strides, offsets);
    for (int64_t l = 0; l < lanes; l++) {
        int64_t offset = where->strides
                             ? offsets[l]
                             : bfft_min(block * lanes + l, tile->lines - 1) * where->line_step;
        lines[l] = where->origin + offset * where->element_bytes;
    }
}

char *bfft_cpu_first_line(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                          const bfft_cpu_region *where)
{
    if (!where->strides)
        return where->origin;
    int64_t offset = bfft_cpu_dot(where->strides, tile->at[0], transfer->port->side.ndim);
    return where->origin + offset * where->element_bytes;
}

bfft_cpu_move_fn bfft_cpu_find_move(const bfft_cpu_kernels *kernels, const bfft_cpu_region *plane,
                                    bfft_cpu_access access, bool store)
{
    if (plane->format != BFFT_STORAGE_NATIVE)
        return kernels->formats->of[plane->format].rows[store][plane->real];
    return (store ? kernels->store : kernels->load)[plane->real][access];
}

static void move_plane(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                       const bfft_cpu_region *where, bfft_cpu_blocks blocks, const int32_t *slots,
                       bool store)
{
    const bfft_cpu_kernels *kernels = transfer->sweep->kernels;
    bfft_cpu_access access;
    bfft_cpu_move move;
    move.blocks = blocks;
    move.prefetch = transfer->prefetch;
    move.slots = slots + where->begin;
    move.count = where->end - where->begin;
    move.step = where->step * where->element_bytes;
    move.advance = kernels->lanes * where->line_step * where->element_bytes;
    if (bfft_abs(where->line_step) == 1 && !tile->loose) {
        move.lines[0] = bfft_cpu_first_line(transfer, tile, where);
        access = where->line_step == 1 ? BFFT_ACCESS_ROWS : BFFT_ACCESS_REVERSED;
    } else {
        bfft_cpu_find_lines(transfer, tile, 0, where, move.lines);
        access = where->step == 1 ? BFFT_ACCESS_COLUMNS : BFFT_ACCESS_SCATTERED;
    }
    bfft_cpu_find_move(kernels, where, access, store)(&move);
}

void bfft_cpu_move_region(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                          const bfft_cpu_region *where, bfft_cpu_blocks blocks,
                          const int32_t *slots, bool store)
{
    for (int k = 0; k < bfft_cpu_plane_count(where); k++) {
        bfft_cpu_region plane = bfft_cpu_plane(*where, k);
        move_plane(transfer, tile, &plane, blocks, slots, store);
        blocks.work += transfer->sweep->kernels->vector_bytes;
    }
}

void bfft_cpu_clear_positions(const bfft_cpu_transfer *transfer, bfft_cpu_blocks blocks,
                              int64_t begin, int64_t end)
{
    const bfft_cpu_port *port = transfer->port;
    for (int64_t b = 0; b < blocks.count && begin < end; b++)
        transfer->sweep->kernels->clear(
            (bfft_cpu_values){blocks.work + b * blocks.pitch, port->slots + begin}, end - begin,
            port->takes_reals ? 1 : 2);
}
