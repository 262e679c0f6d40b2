/* Any kind of line, from contiguous memory to contiguous memory, by way of folded transforms. */
#ifndef BFFT_KERNELS_CPU_DENSE_H
#define BFFT_KERNELS_CPU_DENSE_H

#include "kernels/cpu/fold.h"

typedef struct bfft_cpu_dense_line {
    const bfft_cpu_kernels *kernels;
    bfft_line_kind kind;
    bool paired;
    int64_t length; /* of the complex transform */
    int64_t complex_bytes;
    bfft_cpu_fold fold;
    void *chirp, *scaled_chirp, *chirp_spectrum, *roots;
    int64_t pitch;         /* of the lines in between steps */
    int64_t scratch_bytes; /* for each line */
    int64_t stage_points;
} bfft_cpu_dense_line;

bool bfft_cpu_dense_line_fits(const bfft_cpu_kernels *kernels, const bfft_line *description);
bfft_status bfft_cpu_dense_line_init(bfft_cpu_dense_line *line, const bfft_cpu_context *context,
                                     const bfft_line *description, double scale);

/* Whether the fold's last stage writes the results, and can stream them. */
static inline bool bfft_cpu_dense_line_can_stream(const bfft_cpu_dense_line *line)
{
    bool is_last = line->kind == BFFT_LINE_C2R ? line->paired : line->kind != BFFT_LINE_R2C;
    return is_last && !line->chirp && bfft_cpu_fold_can_stream(&line->fold);
}

void bfft_cpu_dense_line_run(const bfft_cpu_dense_line *line, bfft_cpu_lines to,
                             bfft_cpu_lines from, int64_t count, bool streamed, char *scratch,
                             bfft_cpu_prefetch *prefetch);

#endif
