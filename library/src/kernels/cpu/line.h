/* Any kind of line, of any length, on blocks in work memory. */
#ifndef BFFT_KERNELS_CPU_LINE_H
#define BFFT_KERNELS_CPU_LINE_H

#include "kernels/cpu/fft.h"
#include "kernels/cpu/trig_block.h"

typedef struct bfft_cpu_line {
    bfft_line_kind kind; /* of the DFT */
    bool paired;
    bool halved;    /* it is odd and real, and runs the rounds of odd.h */
    int64_t length; /* of the complex transform */
    bfft_cpu_fft fft;
    const int32_t *complex_slots; /* of the inputs of the complex transform */
    void *chirp, *chirp_spectrum; /* Bluestein's tables, for a rough length */
    void *roots;                  /* for a paired line */
    bool trig, real;              /* only a trig line is real throughout */
    bfft_cpu_trig_block steps;    /* on either side of its DFT */

    /* Where to put each input and find each result; a vector for a real, else a point. */
    const int32_t *input_slots, *output_slots;
    bool input_is_spare; /* inputs go to the spare blocks */
    int64_t block_bytes;
    int64_t round_points; /* of one block, summed over the rounds */
} bfft_cpu_line;

bfft_status bfft_cpu_line_init(bfft_cpu_line *line, const bfft_cpu_context *context,
                               const bfft_line *description, bool from_reals, double scale);

/* Whether the line is no more than its `fft`, which can then use rows. */
static inline bool bfft_cpu_line_is_plain(const bfft_cpu_line *line)
{
    return (line->kind == BFFT_LINE_FORWARD || line->kind == BFFT_LINE_BACKWARD) && !line->chirp &&
           !line->trig && line->fft.round_count > 0;
}

static inline bool bfft_cpu_line_gives_reals(const bfft_cpu_line *line)
{
    return line->trig ? line->real : line->kind == BFFT_LINE_C2R;
}

static inline bool bfft_cpu_line_uses_spare(const bfft_cpu_line *line)
{
    return line->chirp || line->input_is_spare ||
           (line->trig && bfft_cpu_trig_block_moves(&line->steps));
}

/* `spare` has as much room as the blocks. The rest is as for bfft_cpu_fft_run, but a paired line
 * may have rows for its spectrum, in the order of their positions. */
void bfft_cpu_line_run(const bfft_cpu_line *line, const bfft_cpu_blocks *blocks, char *spare,
                       const bfft_cpu_rows *from, const bfft_cpu_rows *to,
                       bfft_cpu_prefetch *prefetch);

#endif
