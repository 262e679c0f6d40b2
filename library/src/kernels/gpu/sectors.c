/* Counts how much of each sector of global memory a warp uses. A GPU moves whole sectors, so the
 * schedule asks this to decide whether a side needs a round that only loads or stores. */
#include "base/arithmetic.h"
#include "kernels/gpu/schedule.h"

typedef struct tally {
    int64_t bytes, sectors;
} tally;

/* Counts the access to value q of all items, in a tile that starts `start` bytes into a sector. */
static void count_value(tally *total, const bfft_schedule *s, int side, int q, int start,
                        int warp_width)
{
    const bfft_round *round = bfft_schedule_end(s, side);
    int count = side ? round->out_count : round->in_count, bytes = s->problem.row_bytes[side];
    int items = round->lines * round->items, last_sector = -1;
    int rotation = round->sector_items ? (-start & (BFFT_SECTOR_BYTES - 1)) / bytes : 0;
    for (int thread = 0; thread < items; thread++) {
        int item = (thread + rotation) % items, position = item % round->items + q * round->items;
        int sector = (start + (item / round->items * count + position) * bytes) / BFFT_SECTOR_BYTES;
        if (thread % warp_width == 0)
            last_sector = -1;
        if (position < count) {
            total->bytes += bytes;
            total->sectors += sector != last_sector;
            last_sector = sector;
        }
    }
}

double bfft_sector_use(const bfft_schedule *schedule, int side, int warp_width)
{
    const bfft_round *round = bfft_schedule_end(schedule, side);
    int tile_bytes = round->lines * (side ? round->out_count : round->in_count) *
                     schedule->problem.row_bytes[side];
    tally total = {0};
    /* Tiles start at different offsets into a sector, so they are counted until those repeat. */
    int start = 0;
    do {
        for (int q = 0; q < round->width; q++)
            count_value(&total, schedule, side, q, start, warp_width);
        start = (start + tile_bytes) % BFFT_SECTOR_BYTES;
    } while (start != 0);
    return (double)total.bytes / (double)(bfft_max(total.sectors, 1) * BFFT_SECTOR_BYTES);
}
