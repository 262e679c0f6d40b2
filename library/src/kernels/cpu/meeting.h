/* A pass in which the entries along the coupled dimension meet. */
#ifndef BFFT_KERNELS_CPU_MEETING_H
#define BFFT_KERNELS_CPU_MEETING_H

#include "kernels/cpu/engine.h"

typedef struct bfft_cpu_meeting {
    const bfft_pass *pass;
    const bfft_op *op;
    bfft_cpu_side operand; /* whose callback gets the values */
    /* A tile has all entries of `width` lines, which differ along `cut_dim`. That is the coupled
     * dimension, with a width of 1, if there is no other. */
    int cut_dim;
    int64_t width;
    bool spans_follow_cut; /* and not the line */
    /* Tiles are counted along these, the fastest first. */
    int loop_count, loop_dims[BFFT_PASS_MAX_DIMS];
    int64_t loop_extents[BFFT_PASS_MAX_DIMS];
    int64_t tile_count;
    struct bfft_cpu_meeting_tile *whole, *last;   /* along the cut */
    int64_t backlog_at, values_at, scratch_bytes; /* in a thread's scratch */
} bfft_cpu_meeting;

/* Each side has a distance, which must not depend on the number of threads. */
bfft_status bfft_cpu_meeting_init(bfft_cpu_meeting *meeting, const bfft_cpu_context *context,
                                  const bfft_pass *pass, const bfft_cpu_distance *distances);
/* Runs tiles [first, end). */
void bfft_cpu_meeting_run(const bfft_cpu_meeting *meeting, const bfft_cpu_memory *memory,
                          int64_t first, int64_t end, char *scratch);

#endif
