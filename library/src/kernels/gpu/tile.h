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
    int breadth, across_dim; /* the lines of one unit, and the dimension along which they lie */
    /* Neighbouring lines of the tile lie in neighbouring units, and not in one. */
    bool deep;
    bfft_window window; /* in a plane, the positions that the other leg has lines for */
} bfft_leg;

/* In a meeting, each position of a unit has a "slot" in shared memory. There its entries lie side
 * by side, as the callback wants them. A meeting alone has one slot for each line. */
typedef struct bfft_meeting {
    int entries; /* that the callback has room for; 0 if the pass has no meeting */
    int slots;   /* of one unit */
    int parts;   /* 2 if a slot has the entries of both reals of a packed value, one after the other
                  */
    int entry_bytes;
    bool alone;
    bool deep; /* neighbouring threads take neighbouring units, and not slots */
} bfft_meeting;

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
    bool broad; /* a unit has lines along a further dimension: it is a plane, or their entries meet
                 */
    bool real_middle; /* the values between the legs of a round trip or a meeting are real */
    bfft_meeting meeting;
    bfft_tile_wishes wishes;
    int twiddled_side; /* the side with a long line's twiddle, or -1 */
    int value_bytes;   /* of a complex number */
    /* A side is strided if neighbouring lines are closer in memory than neighbouring points. */
    bool strided[2];
    int row_bytes[2]; /* what one access moves, on each side */
} bfft_tile_problem;

/* The pass is that of bfft_launch_as_lines. */
bfft_tile_problem bfft_tile_problem_of(const bfft_pass *pass, bfft_tile_wishes wishes);
bool bfft_view_is_strided(const bfft_pass *pass, bfft_side side);
bool bfft_pass_has_real_middle(const bfft_pass *pass);
int64_t bfft_pass_unit_count(const bfft_pass *pass);
/* The side whose order in memory the units follow. */
bfft_side bfft_pass_leading_side(const bfft_pass *pass);
/* Lists the dimensions along which units are numbered, fastest first. Returns their count. */
int bfft_pass_unit_dims(const bfft_pass *pass, int *dims);

/* Whether each value of a leg is two reals, at its start (0) or at its end (1). */
static inline bool bfft_leg_has_pairs(const bfft_leg *leg, int end)
{
    return leg->packed && leg->line.kind == (end ? BFFT_LINE_C2R : BFFT_LINE_R2C);
}

/* The entries that the first leg does not bring, and that the meeting sets to 0. */
static inline int bfft_meeting_missing_entries(const bfft_tile_problem *problem)
{
    return problem->meeting.alone ? 0 : problem->meeting.entries - problem->legs[0].breadth;
}

static inline const bfft_leg *bfft_leg_at(const bfft_tile_problem *problem, int side)
{
    return &problem->legs[side ? problem->leg_count - 1 : 0];
}

#endif
