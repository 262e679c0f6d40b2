/* What is to be computed, apart from where the data lies. All ranks give the same. */
#ifndef BFFT_PROBLEM_TRANSFORM_H
#define BFFT_PROBLEM_TRANSFORM_H

#include "geometry/box.h"
#include "problem/storage.h"

/* These are far above real use, and low enough that no byte count or index product overflows. */
#define BFFT_MAX_LENGTH (INT64_C(1) << 44)
#define BFFT_MAX_ELEMENTS (INT64_C(1) << 52)

/* What each brick of a side holds beyond its box, along one axis. */
typedef struct bfft_ghosts {
    int64_t before, after;
    bool wraps;
} bfft_ghosts;

/* The arrays of two are for the input and the output. */
typedef struct bfft_transform {
    bfft_kind kind;
    bfft_precision precision;
    int ndim;
    int64_t lengths[BFFT_MAX_DIMS];
    bfft_axis axes[BFFT_MAX_DIMS];
    double scale;
    unsigned flags;
    bfft_layout layouts[2];
    int grids[2][BFFT_MAX_DIMS];       /* of BFFT_LAYOUT_BLOCKS; zeros leave them to the library */
    int halved;                        /* the halved axis plus 1, or 0 for the highest DFT axis */
    int64_t extents[2][BFFT_MAX_DIMS]; /* 0 for all entries */
    bfft_storage formats[2], exchange_format;
    int planar[2];
    bfft_multiplier multiplier;
    bfft_dims shared_axes;   /* of the multiplier, as the user set them */
    bfft_dims whole_axes[2]; /* as the user set them */
    bfft_ghosts ghosts[2][BFFT_MAX_DIMS];
} bfft_transform;

/* A padded or truncated axis stores only a window of a line's positions, side by side. There are
 * `count` in all, of which the last `tail` are the line's last, and the others its first. A count
 * of 0 stands for the whole line. */
typedef struct bfft_window {
    int64_t count, tail;
} bfft_window;

/* A round trip transforms, does something in the middle, and transforms back. A convolution is one.
 */
static inline bool bfft_transform_is_round_trip(const bfft_transform *transform)
{
    return transform->multiplier != BFFT_MULTIPLIER_NONE;
}

static inline bool bfft_transform_is_backward(const bfft_transform *transform)
{
    return transform->kind == BFFT_C2C_BACKWARD || transform->kind == BFFT_C2R;
}

/* The operand whose index space is that of the middle of a round trip. */
#define BFFT_MIDDLE BFFT_MULTIPLIER

/* The halved axis of R2C or C2R, or -1. */
int bfft_transform_halved_axis(const bfft_transform *transform);
/* The coupled axis, or -1. */
int bfft_transform_coupled_axis(const bfft_transform *transform);
/* Those that are neither batches nor coupled. */
bfft_dims bfft_transformed_axes(const bfft_transform *transform);
/* The axes along which an operand has ghosts. */
bfft_dims bfft_transform_ghost_axes(const bfft_transform *transform, bfft_side side);
/* The axes that the layouts of a side must not split. */
bfft_dims bfft_transform_whole_axes(const bfft_transform *transform, bfft_side side);
bool bfft_transform_side_is_spectrum(const bfft_transform *transform, bfft_side side);
/* Whether the values in that operand's index space are real. */
bool bfft_transform_side_is_real(const bfft_transform *transform, bfft_side side);
/* Whether one of the input and the output is real, and the other complex. */
bool bfft_transform_changes_type(const bfft_transform *transform);
/* The indices that an operand's bricks must tile. */
bfft_box bfft_transform_side_box(const bfft_transform *transform, bfft_side side);
bfft_window bfft_transform_window(const bfft_transform *transform, bfft_side side, int axis);
/* Checks what can only be judged once the description is complete. */
bfft_status bfft_transform_check(const bfft_transform *transform);

/* "input", "output" or "multiplier". */
const char *bfft_side_name(bfft_side side);
const char *bfft_kind_name(bfft_kind kind);

#endif
