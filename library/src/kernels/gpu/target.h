/* What the generator knows of a GPU, and what a compiler or simulator knows of a kernel's text.
 *
 * The text includes nothing, and compiles as C++ with unqualified functions taken as device code.
 * It has one kernel, launched on a 1-D grid of 1-D blocks:
 *
 *     extern "C" __global__ void __launch_bounds__(threads, blocks) NAME(const bfft_arguments a)
 *
 * Of the GPU dialect it uses only those words, threadIdx.x, blockIdx.x and
 * __syncthreads(). It defines int64_t as a macro. Memory is reached through macros, which it
 * defines unless BFFT_INSTRUMENTED is defined:
 *
 *     BFFT_LOAD(pointer)          reads a value of the field from global memory
 *     BFFT_STORE(pointer, value)  writes one
 *     BFFT_SHARED(pointer)        an lvalue in shared memory
 *     BFFT_DECLARE_SHARED(name)   declares `name`, an array of char: the dynamic shared memory
 *     BFFT_IN_STEP()              nothing; marks a point that all threads pass equally often
 *
 * Tables, and whatever callbacks touch, are read through plain pointers. The threads of a warp that
 * pass one use of a macro for the nth time since the last barrier or mark make one access together.
 */
#ifndef BFFT_KERNELS_GPU_TARGET_H
#define BFFT_KERNELS_GPU_TARGET_H

#include <brickfft/brickfft.h>
#include <stdbool.h>

/* What limits the blocks that run at once on one multiprocessor. It has four schedulers, each with
 * its own registers and warps. */
typedef struct bfft_multiprocessor {
    int registers, register_step; /* for each lane of a scheduler; they are given out in steps */
    int warps;                    /* of a scheduler */
    int blocks;
    int shared_kib;
    int reserved_bytes, shared_step; /* each block takes these too, and is rounded up to the step */
} bfft_multiprocessor;

typedef struct bfft_gpu_target {
    bfft_backend backend;
    char architecture[32]; /* "sm_90", "gfx90a" */
    int warp_width;
    int64_t shared_bytes;       /* the most that one block can have */
    int64_t max_launch_threads; /* in all the blocks of a launch */
    /* The second launch bound counts blocks, and so can trade registers for occupancy. */
    bool bounds_blocks;
    int64_t cache_bytes; /* of L2 */
    bfft_multiprocessor multiprocessor;
} bfft_gpu_target;

#endif
