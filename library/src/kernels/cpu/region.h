/* What the parts that load and store a tile share. */
#ifndef BFFT_KERNELS_CPU_REGION_H
#define BFFT_KERNELS_CPU_REGION_H

#include "kernels/cpu/port.h"

/* Callbacks, streaming, and the formats that no move can read go through a dense "staging" array.
 */
typedef enum bfft_cpu_staging {
    BFFT_NOT_STAGED,
    BFFT_STAGED_ROWS,
    BFFT_STAGED_COLUMNS
} bfft_cpu_staging;

/* Positions [begin, end) of a tile in some memory. Strides count elements. */
typedef struct bfft_cpu_region {
    int64_t begin, end;
    char *origin;
    const int64_t *strides; /* NULL in the staging array, where `origin` is the tile's */
    int64_t step, line_step;
    bool real;
    int64_t element_bytes;
    bfft_storage format;
    char *imaginary; /* the origin of the imaginary parts, if it is planar */
} bfft_cpu_region;

/* A planar region is moved as two real ones, of which the second goes with the blocks' imaginary
 * parts. Any other is its own only plane. */
static inline int bfft_cpu_plane_count(const bfft_cpu_region *region)
{
    return region->imaginary ? 2 : 1;
}

static inline bfft_cpu_region bfft_cpu_plane(bfft_cpu_region region, int plane)
{
    region.real |= region.imaginary != NULL;
    region.origin = plane ? region.imaginary : region.origin;
    region.imaginary = NULL;
    return region;
}

/* ---- region.c ---- */

/* A view with a lookup has all its positions there, whatever the segment. */
bfft_cpu_region bfft_cpu_staged_region(const bfft_cpu_transfer *transfer, bfft_cpu_staging layout,
                                       const bfft_segment *segment);
bfft_cpu_region bfft_cpu_find_region(const bfft_cpu_transfer *transfer, bfft_cpu_staging layout,
                                     const bfft_segment *segment);
/* The dot product of `weights` with the coordinates of each line of a block. Unused lanes repeat
 * the last line, so they load the same values and store them to the same place. */
void bfft_cpu_weigh_lines(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                          int64_t block, const int64_t *weights, int64_t *sums);
void bfft_cpu_find_lines(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                         int64_t block, const bfft_cpu_region *where, char **lines);
char *bfft_cpu_first_line(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                          const bfft_cpu_region *where);
/* The kernel that moves a plane. A narrow format has one only for BFFT_ACCESS_ROWS. */
bfft_cpu_move_fn bfft_cpu_find_move(const bfft_cpu_kernels *kernels, const bfft_cpu_region *plane,
                                    bfft_cpu_access access, bool store);
/* `slots` are those of the line's positions. */
void bfft_cpu_move_region(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                          const bfft_cpu_region *where, bfft_cpu_blocks blocks,
                          const int32_t *slots, bool store);
/* Sets positions [begin, end) of a load to 0. */
void bfft_cpu_clear_positions(const bfft_cpu_transfer *transfer, bfft_cpu_blocks blocks,
                              int64_t begin, int64_t end);

/* ---- port.c ---- */

bfft_cpu_staging bfft_cpu_staging_of(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile);
/* Between a segment and the staging array, through the callback or else a conversion. */
void bfft_cpu_exchange_runs(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                            bfft_cpu_staging layout, const bfft_segment *segment,
                            const bfft_cpu_region *staged);

/* ---- lookup.c ---- */

/* As bfft_cpu_find_rows, for the rows in the view itself. */
bool bfft_cpu_look_up_rows(bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                           bfft_cpu_rows *rows);
/* Between such rows and the blocks. Returns false if it cannot, and then has stored nothing. */
bool bfft_cpu_move_listed_rows(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                               bfft_cpu_blocks blocks);
/* Between the view and all positions in the staging array. */
void bfft_cpu_exchange_listed(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                              bfft_cpu_staging layout, const bfft_cpu_region *staged);
/* As bfft_cpu_list_memory, for a port that has rows. */
const char **bfft_cpu_list_looked_up_rows(const bfft_cpu_transfer *transfer,
                                          const bfft_cpu_tile *tile, const char **list);

/* ---- stream.c ---- */

/* From staged columns. */
void bfft_cpu_stream_lines(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                           const bfft_segment *segment, const bfft_cpu_region *staged);
/* From work memory. */
void bfft_cpu_stream_rows(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                          const bfft_cpu_region *where, bfft_cpu_blocks blocks);

/* ---- modulate.c ---- */

/* `room` is as large as the tile's blocks in `work`. */
void bfft_cpu_apply_arithmetic(const bfft_cpu_transfer *transfer, const bfft_cpu_tile *tile,
                               char *work, char *room);

#endif
