/* What is free to choose about a tile: its radices, its units and its threads. */
#ifndef BFFT_KERNELS_GPU_SHAPE_H
#define BFFT_KERNELS_GPU_SHAPE_H

#include "kernels/gpu/target.h"
#include "kernels/gpu/tile.h"

#define BFFT_MAX_RADICES 8

typedef struct bfft_radices {
    int count;
    int of[BFFT_MAX_RADICES];
    int product; /* it exceeds the length in Bluestein's algorithm */
} bfft_radices;

typedef struct bfft_tile_shape {
    bfft_radices radices[2]; /* for each leg */
    int units;               /* of a block */
    int threads;
    /* This many blocks must fit on a multiprocessor, which bounds the registers of each. */
    int min_blocks;
} bfft_tile_shape;

/* A tile lives in registers, where it may take half the room, and passes through shared memory. */
int64_t bfft_max_tile_bytes(const bfft_gpu_target *target);
/* The tile gets at most `max_units` units. */
bfft_tile_shape bfft_tile_shape_choose(const bfft_tile_problem *problem,
                                       const bfft_gpu_target *target, int max_units);

#endif
