/* How a block of threads transforms a tile.
 *
 * A "unit" is what a pass takes as a whole: a line, a plane, or the lines of all entries that meet.
 * A tile has one or more. The work is a list of rounds. In each, a line has `items` items of
 * `width` values, and a thread holds some items in registers. The first round loads from global
 * memory and the last stores to it; between two rounds the tile passes through shared memory. Each
 * transform among the pass's ops has a run of rounds, called its "leg". The second leg of a plane
 * sees the tile turned: its lines are the first one's positions.
 */
#ifndef BFFT_KERNELS_GPU_SCHEDULE_H
#define BFFT_KERNELS_GPU_SCHEDULE_H

#include "kernels/gpu/shape.h"

#define BFFT_SECTOR_BYTES 32
#define BFFT_MAX_ROUNDS (4 * BFFT_MAX_RADICES + 3)

/* Where a tile lies in shared memory. Position p of line l is the element
 *
 *     l * line_pitch + l / line_period + (p + p / period * pad) * pitch
 *
 * In a meeting, that is the start of slot p of unit l.
 */
typedef struct bfft_shared_layout {
    int period, pad;
    int line_pitch, pitch;
    int elements;
    int line_period; /* 0 leaves that term out */
    /* These estimate the cycles that the banks take to serve both rounds, and would take with no
     * conflict. */
    double cycles, least_cycles;
} bfft_shared_layout;

/* Value q of item j comes from position j + q * items, and goes to position
 * j / out_span * out_span * width + j % out_span + q * out_span. */
typedef struct bfft_round {
    int lines, items, width;
    int iterations; /* the items that one thread takes */
    /* Inputs from in_count on are 0, and outputs from out_count on are dropped. */
    int in_count, out_count;
    int out_span;
    bool lines_first; /* neighbouring threads take neighbouring lines, and not items */
    /* If this is not 0, it is the number of items in a sector. The tile's items are then rotated so
     * that warps start at sectors, provided that the array is dense and aligned. */
    int sector_items;

    int leg;
    bool turns;      /* it is the first of a plane's second leg */
    bool multiplies; /* the middle of a round trip follows it */
    bool meets;      /* the entries of its results meet, on their way to the next round */
    bool butterfly;  /* if not, values only pass through */
    int span;        /* the length of the transforms that its butterflies join */
    bool backward;
    /* This is the middle of Bluestein's algorithm. After its butterfly, the round multiplies by the
     * chirp's spectrum, and does a backward butterfly. */
    bool convolves;
    bool chirp_in, chirp_out; /* it multiplies its inputs, or its outputs, by Bluestein's chirp */
    /* Each input is made of positions p and length - p, which undoes or makes the packing of a real
     * line. In a cosine or sine line, a table gives the two positions. */
    bool mirrors;
    bool doubles; /* its inputs are half the spectrum of a real line of odd length */

    /* Each thread's results are its inputs in the next round, so they stay in its registers. */
    bool keeps;
    bfft_shared_layout layout; /* otherwise, of the tile that it hands to the next round */
} bfft_round;

typedef struct bfft_schedule {
    bfft_tile_problem problem;
    bfft_tile_shape shape;
    int round_count;
    bfft_round rounds[BFFT_MAX_ROUNDS];
    /* Real and imaginary parts pass through shared memory one after the other. */
    bool halves;
    /* What the tile leaves of the shared memory holds part of a long line's twiddle. */
    int64_t tile_bytes, shared_bytes;
} bfft_schedule;

/* schedule.c */
bfft_status bfft_schedule_make(bfft_schedule *schedule, const bfft_pass *pass,
                               const bfft_gpu_target *target, bfft_tile_wishes wishes);

/* The round that loads, or the one that stores. */
static inline const bfft_round *bfft_schedule_end(const bfft_schedule *s, int side)
{
    return &s->rounds[side ? s->round_count - 1 : 0];
}

/* Of the tile that a round hands to the next. */
static inline int bfft_handover_element_bytes(const bfft_schedule *s, const bfft_round *writer)
{
    return writer->meets ? s->problem.meeting.entry_bytes
                         : s->problem.value_bytes / (s->halves ? 2 : 1);
}

/* How the slots of a meeting are dealt out to the threads: as the items of a round whose lines are
 * the units. */
static inline bfft_round bfft_meeting_round(const bfft_schedule *s)
{
    const bfft_meeting *meeting = &s->problem.meeting;
    return (bfft_round){.lines = s->shape.units,
                        .items = meeting->slots,
                        .width = 1,
                        .iterations = (s->shape.units * meeting->slots - 1) / s->shape.threads + 1,
                        .lines_first = meeting->deep};
}

/* sectors.c. Gives the share of the bytes that warps use, in the sectors that they touch on a
 * contiguous side of a dense array. */
double bfft_sector_use(const bfft_schedule *schedule, int side, int warp_width);

/* banks.c. Finds the smallest layout with the fewest bank conflicts between two rounds. */
bfft_shared_layout bfft_shared_layout_choose(const bfft_schedule *schedule,
                                             const bfft_round *writer, const bfft_round *reader,
                                             int64_t max_bytes);

#endif
