/* A launch runs one pass, or several that do the same to different lines of a cell. The edge rows
 * of a long real line, for example, have other segments than the rest, but need no launch of their
 * own. Each block then picks the arguments of its own pass. */
#ifndef BFFT_KERNELS_GPU_LAUNCH_H
#define BFFT_KERNELS_GPU_LAUNCH_H

#include "kernels/gpu/tile.h"
#include "kernels/rules.h"

/* A kernel's parameter has at most this many words of 8 bytes. */
#define BFFT_MAX_WORDS 500
/* Up to this many segments of a view are arguments, and are picked without a memory access. */
#define BFFT_MAX_ARGUMENT_SEGMENTS 4

typedef struct bfft_launch {
    int count;
    const bfft_pass *passes[BFFT_MAX_JOINED_PASSES];
    /* Blocks go from the last to the first, and so start on what the launch before left in cache.
     */
    bool backwards;
    bfft_tile_wishes wishes;
} bfft_launch;

/* How a pass's units are numbered. Their rows may have margins, which make each tile start where it
 * would if the whole cell were one pass. */
typedef struct bfft_unit_order {
    int count;
    int dims[BFFT_PASS_MAX_DIMS]; /* the fastest first */
    int64_t extents[BFFT_PASS_MAX_DIMS];
    int64_t lead;  /* the margin before a row's first unit */
    int64_t total; /* of the numbers */
} bfft_unit_order;

bfft_unit_order bfft_unit_order_of(const bfft_launch *launch, const bfft_pass *pass,
                                   int tile_units);
/* This is the rule count_joined. */
int bfft_launch_count_joined(const bfft_pass *const *passes, int count);
/* The pass with the most units. The kernel is shaped for it. */
const bfft_pass *bfft_launch_largest(const bfft_launch *launch);
/* Applies bfft_pass_as_lines to the first pass, since one with no transform is never joined. A
 * meeting alone gets the coupled line before it and after it. */
bfft_launch bfft_launch_as_lines(const bfft_launch *launch, bfft_pass *first);

#endif
