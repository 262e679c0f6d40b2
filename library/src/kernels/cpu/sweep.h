/* A sweep transforms every line along one dimension, a tile at a time. A pass is one or two.
 *
 * Lines that differ only along the "lane dimension" form a strip. Most of a strip is cut into
 * tiles of whole blocks. The lines left at its ends are collected, over several strips, into
 * "loose" tiles of one block, so that odd extents and unaligned arrays waste no lanes. */
#ifndef BFFT_KERNELS_CPU_SWEEP_H
#define BFFT_KERNELS_CPU_SWEEP_H

#include "kernels/cpu/line.h"
#include "kernels/cpu/span.h"
#include "kernels/cpu/trig_dense.h"

/* So many rows at a time are streamed. */
#define BFFT_CPU_MAX_PIECES 16

/* The load or the store of a sweep. */
typedef struct bfft_cpu_port {
    bfft_cpu_side side;
    bfft_cpu_distance distance;
    int64_t count;        /* of positions */
    const int32_t *slots; /* of each position */
    bool rows;            /* in every segment, neighbouring lines are neighbours in memory */
    bool neighbours;      /* the same, but some segments may be reversed */
    bool columns;         /* neighbouring positions are neighbours */
    bool gaps;            /* some positions are in no segment */
    bool clears;          /* work memory is zeroed before a load, which fills only real parts */
    bool takes_reals;     /* a slot is one vector, and not two */
    bool native;          /* no segment is planar or narrow */
    bool planar, narrow;  /* some segment is */
    bool converts; /* no move can access the view, so its runs are converted in the staging array */
    int64_t stored_bytes; /* of the smallest element in a buffer */
    bool real_values;     /* in the staging array */
    bool arithmetic;      /* there are scales or a modulation */
    bool listed;          /* the view has a lookup, and so its segments are not the positions' */
    bool plain_lookup;    /* its elements need no conversion and no scale */
    bool spans_are_rows;  /* callbacks and conversions go across the lines of a tile that is not
                             loose */
    /* If a round can access rows itself: the index of each position in its table of offsets. */
    int32_t *row_order;
    /* What a round cannot stream is streamed from the staging array: rows in pieces, or columns. */
    bool carries, streams_copies;
    bool abuts; /* each of those columns starts where the last ends, so a tile is one piece */
    bool prefetches;
    bfft_cpu_twiddles twiddles;
    void *twiddle_ratios;
    int64_t void_lines; /* the length of the row that stands in for those in no segment */
    int64_t staging_at, offsets_at, void_at; /* in a thread's scratch */
} bfft_cpu_port;

typedef struct bfft_cpu_sweep {
    const bfft_cpu_kernels *kernels;
    /* Lines that are contiguous on both sides use `dense`, and each counts as a block. */
    bool is_dense, is_dense_trig;
    bfft_cpu_dense_line dense;
    bfft_cpu_trig_dense
        dense_trig; /* the steps around that, if it is the DFT of a cosine or sine */
    /* Any other lines go through these, in blocks. A round trip has two, with an op in the middle.
     */
    int line_count;
    bfft_cpu_line lines[2];
    int64_t block_lines, block_bytes, round_points;
    bfft_cpu_port load, store;
    bfft_cpu_port middle; /* the view that the op between two lines reads */
    bool chains;          /* each block can go through both lines and the middle without a pause */
    int lane_dim;         /* the line's own dimension, with 1 lane, if there is no other */
    int64_t lane_extent;
    int strip_dim_count;
    int strip_dims[BFFT_PASS_MAX_DIMS]; /* fastest first */
    int64_t extent[BFFT_PASS_MAX_DIMS];
    int64_t tile_blocks, tiles_per_strip, tile_count;
    /* Offsets in a thread's scratch, whose start holds the blocks. */
    int64_t carry_at, spare_at, product_at, results_at, prefetch_at, scratch_bytes;
    bool fetches_strips;  /* it prefetches the next strip, and not the next tile */
    int64_t backlog_room; /* addresses of a backlog that one tile may take on */
} bfft_cpu_sweep;

static inline const bfft_cpu_line *bfft_cpu_last_line(const bfft_cpu_sweep *sweep)
{
    return &sweep->lines[sweep->line_count - 1];
}

static inline bool bfft_cpu_has_middle(const bfft_cpu_sweep *sweep)
{
    return sweep->line_count > 1;
}

typedef struct bfft_cpu_sweep_request {
    /* All transforms of the pass lie along one dimension. Its extent is 1 along the dimensions that
     * the caller loops over. It outlives the sweep. */
    const bfft_pass *pass;
    bfft_cpu_distance distances[BFFT_OPERAND_COUNT]; /* by view */
    int threads;
    bool poor_lanes[BFFT_PASS_MAX_DIMS]; /* the lanes follow these dimensions only if they must */
} bfft_cpu_sweep_request;

bfft_status bfft_cpu_sweep_init(bfft_cpu_sweep *sweep, const bfft_cpu_context *context,
                                const bfft_cpu_sweep_request *request);

/* Runs tiles [first, end). `origin` gives the coordinates that the caller loops over. A `backlog`,
 * if any, is fetched on the side. */
void bfft_cpu_sweep_run(const bfft_cpu_sweep *sweep, const bfft_cpu_memory *from,
                        const bfft_cpu_memory *to, const int64_t *origin, int64_t first,
                        int64_t end, char *scratch, bfft_cpu_prefetch *backlog);
/* Lists all that the sweep accesses on one side, as far as it can be prefetched. Returns the end of
 * the list. */
const char **bfft_cpu_sweep_list(const bfft_cpu_sweep *sweep, bfft_side side,
                                 const bfft_cpu_memory *memory, const int64_t *origin,
                                 const char **list);
/* The most addresses that such a list has. */
int64_t bfft_cpu_sweep_list_size(const bfft_cpu_sweep *sweep, bfft_side side);

#endif
