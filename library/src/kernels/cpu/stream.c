/* Stores that bypass the cache, and so spare memory the read that an ordinary store begins with.
 * They must write whole cache lines, so the data is gathered in the staging array first. */
#include "kernels/cpu/region.h"

#include "base/arithmetic.h"

#define RUNS_AHEAD 8

/* A cache line that a run fills only in part is stored as usual, and holds up the streamed ones
 * until it has been read. So those of a later run are fetched now. */
static void stream_run(const bfft_cpu_kernels *kernels, char *to, int64_t pitch, const char *from,
                       int64_t bytes)
{
    const char *later = to + RUNS_AHEAD * pitch;
    if ((uintptr_t)later % BFFT_CACHE_LINE != 0)
        __builtin_prefetch(later);
    if ((uintptr_t)(later + bytes) % BFFT_CACHE_LINE != 0)
        __builtin_prefetch(later + bytes);
    kernels->stream(to, from, bytes);
}

void bfft_cpu_stream_lines(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                           const bfft_segment *segment, const bfft_cpu_region *staged)
{
    const bfft_cpu_kernels *kernels = transfer->sweep->kernels;
    bfft_cpu_region target = bfft_cpu_find_region(transfer, BFFT_NOT_STAGED, segment);
    int64_t bytes = staged->element_bytes;
    if (transfer->port->abuts && !tile->loose) {
        kernels->stream_pieces(
            &(bfft_cpu_pieces){.to = bfft_cpu_first_line(transfer, tile, &target),
                               .offsets = &(ptrdiff_t){0},
                               .from = staged->origin,
                               .count = 1,
                               .bytes = tile->lines * staged->line_step * bytes,
                               .carry = transfer->scratch + transfer->sweep->carry_at,
                               .carry_in = transfer->carry_in,
                               .carry_out = transfer->carry_out});
        return;
    }
    if (transfer->sweep->is_dense) {
        char *first = bfft_cpu_first_line(transfer, tile, &target);
        for (int64_t line = 0; line < tile->lines; line++)
            stream_run(kernels, first + line * target.line_step * bytes, target.line_step * bytes,
                       staged->origin + line * staged->line_step * bytes,
                       (segment->end - segment->begin) * bytes);
        return;
    }
    for (int64_t b = 0, line = 0; b < tile->blocks; b++) {
        char *lines[BFFT_CPU_MAX_LANES];
        bfft_cpu_find_lines(transfer, tile, b, &target, lines);
        for (int64_t l = 0; l < kernels->lanes && line < tile->lines; l++, line++)
            stream_run(kernels, lines[l], target.line_step * bytes,
                       staged->origin + line * staged->line_step * bytes,
                       (segment->end - segment->begin) * bytes);
    }
}

/* Memory takes streamed rows quickly only in pieces of several cache lines, each written at once.
 * So a few rows at a time pass through the staging array, which thus stays in the first cache. */
static bfft_cpu_pieces start_pieces(const bfft_cpu_transfer *transfer, int64_t bytes)
{
    return (bfft_cpu_pieces){.from =
                                 transfer->scratch + transfer->port->staging_at + BFFT_CACHE_LINE,
                             .from_step = bytes + BFFT_CACHE_LINE,
                             .bytes = bytes,
                             .carry_in = transfer->carry_in,
                             .carry_out = transfer->carry_out};
}

static void stream_plane(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                         const bfft_cpu_region *where, bfft_cpu_blocks blocks, char *carry)
{
    const bfft_cpu_sweep *sweep = transfer->sweep;
    bfft_cpu_pieces pieces = start_pieces(transfer, tile->lines * where->element_bytes);
    int64_t step = where->step * where->element_bytes;
    ptrdiff_t offsets[BFFT_CPU_MAX_PIECES];
    for (int k = 0; k < BFFT_CPU_MAX_PIECES; k++)
        offsets[k] = k * step;
    pieces.offsets = offsets;
    bfft_cpu_move move = {.blocks = blocks,
                          .step = pieces.from_step,
                          .lines = {pieces.from},
                          .prefetch = transfer->prefetch};
    char *first = bfft_cpu_first_line(transfer, tile, where);
    for (int64_t p = where->begin; p < where->end; p += BFFT_CPU_MAX_PIECES) {
        move.slots = transfer->port->slots + p;
        move.count = pieces.count = bfft_min(BFFT_CPU_MAX_PIECES, where->end - p);
        bfft_cpu_find_move(sweep->kernels, where, BFFT_ACCESS_ROWS, true)(&move);
        pieces.to = first + (p - where->begin) * step;
        pieces.carry = carry + p * BFFT_CACHE_LINE;
        sweep->kernels->stream_pieces(&pieces);
    }
}

void bfft_cpu_stream_rows(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                          const bfft_cpu_region *where, bfft_cpu_blocks blocks)
{
    char *carry = transfer->scratch + transfer->sweep->carry_at;
    for (int k = 0; k < bfft_cpu_plane_count(where); k++) {
        bfft_cpu_region plane = bfft_cpu_plane(*where, k);
        stream_plane(transfer, tile, &plane, blocks, carry);
        blocks.work += transfer->sweep->kernels->vector_bytes;
        carry += transfer->port->count * BFFT_CACHE_LINE;
    }
}

void bfft_cpu_stream_last_round(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                                const bfft_cpu_blocks *blocks, const bfft_cpu_rows *to)
{
    const bfft_cpu_sweep *sweep = transfer->sweep;
    const bfft_cpu_fft *fft = &bfft_cpu_last_line(sweep)->fft;
    const bfft_cpu_round *last = &fft->rounds[fft->round_count - 1];
    bfft_cpu_pieces pieces =
        start_pieces(transfer, tile->lines * transfer->port->side.element_bytes);
    pieces.to = to->base;
    pieces.dropped = transfer->scratch + transfer->port->void_at;
    ptrdiff_t offsets[BFFT_CPU_MAX_PIECES];
    for (int k = 0; k < BFFT_CPU_MAX_PIECES; k++)
        offsets[k] = k * pieces.from_step;
    bfft_cpu_rows staged = {pieces.from, offsets, to->step};
    for (int64_t j = 0, group = BFFT_CPU_MAX_PIECES / last->radix; j < last->span; j += group) {
        int64_t count = bfft_min(group, last->span - j);
        bfft_cpu_fft_finish_part(fft, blocks, j, count, &staged, transfer->prefetch);
        pieces.count = count * last->radix;
        pieces.offsets = to->offsets + j * last->radix;
        pieces.carry = transfer->scratch + sweep->carry_at + j * last->radix * BFFT_CACHE_LINE;
        sweep->kernels->stream_pieces(&pieces);
    }
}
