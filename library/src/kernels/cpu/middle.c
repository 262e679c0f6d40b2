/* The middle of a round trip, on a tile in scratch memory. The results of the first line are
 * multiplied, by stored values or by a callback, straight into the slots where the second line
 * wants its inputs. So the middle never leaves the cache. */
#include "kernels/cpu/region.h"

#include <string.h>

static void multiply_by_callback(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile)
{
    const bfft_cpu_sweep *sweep = transfer->sweep;
    const bfft_segment *segment = transfer->port->side.view->segments;
    bfft_cpu_staging layout = bfft_cpu_staging_of(transfer, tile);
    bfft_cpu_region staged = bfft_cpu_staged_region(transfer, layout, segment);
    bfft_cpu_blocks blocks = {transfer->scratch, sweep->block_bytes, tile->blocks};
    bfft_cpu_move_region(transfer, tile, &staged, blocks, sweep->lines[0].output_slots, true);
    bfft_cpu_exchange_runs(transfer, tile, layout, segment, &staged);
    blocks.work += sweep->product_at;
    if (transfer->port->clears)
        memset(blocks.work, 0, (size_t)(blocks.count * blocks.pitch));
    bfft_cpu_move_region(transfer, tile, &staged, blocks, sweep->lines[1].input_slots, false);
}

static void multiply_block(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                           bfft_cpu_region table, int64_t block)
{
    const bfft_cpu_sweep *sweep = transfer->sweep;
    const bfft_cpu_port *port = transfer->port;
    bfft_cpu_values by = {transfer->scratch + port->staging_at, sweep->lines[0].output_slots};
    bfft_cpu_values from = {transfer->scratch + block * sweep->block_bytes, by.slots};
    bfft_cpu_values to = {from.work + sweep->product_at, sweep->lines[1].input_slots};
    table.origin += block * sweep->block_lines * table.line_step * table.element_bytes;
    bfft_cpu_tile one = *tile;
    one.blocks = 1;
    bool real = bfft_cpu_line_gives_reals(&sweep->lines[0]), rows = port->rows && !tile->loose;
    if (table.real && (rows || port->columns)) {
        bfft_cpu_stored_product product;
        product.to = to;
        product.from = from;
        product.count = port->count;
        product.step = table.step * table.element_bytes;
        bfft_cpu_find_lines(transfer, &one, 0, &table, product.lines);
        sweep->kernels->multiply_by_stored[real][rows ? BFFT_ACCESS_ROWS : BFFT_ACCESS_COLUMNS](
            &product);
        return;
    }
    bfft_cpu_move_region(transfer, &one, &table, (bfft_cpu_blocks){by.work, 0, 1}, by.slots, false);
    int kind = table.real ? BFFT_COMPLEX_BY_REAL : BFFT_COMPLEX_BY_COMPLEX;
    sweep->kernels->multiply[real ? BFFT_REAL_BY_REAL : kind](to, from, by, port->count);
}

bool bfft_cpu_run_to_second_line(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                                 const bfft_cpu_rows *from)
{
    const bfft_cpu_sweep *sweep = transfer->sweep;
    const bfft_cpu_fft *fft = &sweep->lines[0].fft;
    bfft_cpu_blocks blocks = {transfer->scratch, sweep->block_bytes, tile->blocks};
    bool chains = sweep->chains && !transfer->callback;
    if (chains)
        bfft_cpu_fft_run_rounds(fft, &blocks, from, 1, transfer->prefetch);
    else
        bfft_cpu_line_run(&sweep->lines[0], &blocks, blocks.work + sweep->spare_at, from, NULL,
                          transfer->prefetch);
    if (transfer->callback) {
        multiply_by_callback(transfer, tile);
        return false;
    }
    /* In a chain, a product takes the place of the next block, which is still in the cache. */
    bfft_cpu_region table =
        bfft_cpu_find_region(transfer, BFFT_NOT_STAGED, transfer->port->side.view->segments);
    for (int64_t block = tile->blocks - 1; block >= 0; block--) {
        char *work = blocks.work + block * blocks.pitch;
        if (chains)
            bfft_cpu_fft_run_block(fft, work, 1, fft->round_count, transfer->prefetch);
        multiply_block(transfer, tile, table, block);
        if (chains)
            bfft_cpu_fft_run_block(&sweep->lines[1].fft, work + sweep->product_at, 0,
                                   fft->round_count - 1, transfer->prefetch);
    }
    return chains;
}
