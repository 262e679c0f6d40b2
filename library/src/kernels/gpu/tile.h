/* The facts about a pass that decide its kernel. schedule.h explains units and legs. */
#ifndef BFFT_KERNELS_GPU_TILE_H
#define BFFT_KERNELS_GPU_TILE_H

#include "kernels/pass.h"

typedef struct bfft_leg {
    bfft_line line;
    /* This is the length of the complex transform, which is half that of an even real line. */
    int length;
    bool packed; /* it is such a real line, whose pairs of reals are taken as complex numbers */
    bool mixes;  /* it is a cosine or sine line, with a mix before and after its DFT */
    /* These count the DFT's inputs that are not 0, and its outputs that are wanted. */
    int counts[2];
    int breadth; /* the lines of one unit */
    /* Neighbouring lines of the tile lie in neighbouring planes, and not in one. */
    bool deep;
    bfft_window window; /* in a plane, the positions that the other leg has lines for */
} bfft_leg;

/* What bears on a tile's shape, apart from the pass. */
typedef struct bfft_tile_wishes {
    /* It fills a table, so the time to compile it matters more than its own. */
    bool runs_once;
    unsigned spilling_blocks; /* a bit for each class of block that has been seen to spill */
} bfft_tile_wishes;

/* Blocks of one class leave a thread equally many registers. */
static inline unsigned bfft_block_class(int threads)
{
    return 1U << (threads - 1) / 128;
}

typedef struct bfft_tile_problem {
    int64_t units;
    int leg_count;
    bfft_leg legs[2];
    bool plane;
    bfft_tile_wishes wishes;
    int twiddled_side; /* the side with a long line's twiddle, or -1 */
    int value_bytes;   /* of a complex number */
    /* A side is strided if neighbouring lines are closer in memory than neighbouring points. */
    bool strided[2];
    int row_bytes[2]; /* what one access moves, on each side */
} bfft_tile_problem;

bfft_tile_problem bfft_tile_problem_of(const bfft_pass *pass, bfft_tile_wishes wishes);
bool bfft_view_is_strided(const bfft_pass *pass, bfft_side side);
int64_t bfft_pass_unit_count(const bfft_pass *pass);
/* The side whose order in memory the units follow. */
bfft_side bfft_pass_leading_side(const bfft_pass *pass);
/* Lists the dimensions along which units are numbered, fastest first. Returns their count. */
int bfft_pass_unit_dims(const bfft_pass *pass, int *dims);

static inline const bfft_leg *bfft_leg_at(const bfft_tile_problem *problem, int side)
{
    return &problem->legs[side ? problem->leg_count - 1 : 0];
}

#endif
