/* The text that hands the entries of each position to the callback of a meeting. */
#ifndef BFFT_KERNELS_GPU_MEETING_H
#define BFFT_KERNELS_GPU_MEETING_H

#include "kernels/gpu/writer.h"

/* For the meeting after round k, with l a line of the tile and p a position in it, writes
 *
 *     void bfft_bring(tile, l, p, value)    which puts a result of that round in its slot, and
 *     bfft_complex bfft_met(tile, l, p)     which gives an input of the next round.
 */
void bfft_meeting_write_functions(bfft_writer *w, const bfft_schedule *s, int k);
/* Writes the loop in which each slot gets its call. It must lie between two barriers. */
void bfft_meeting_write_calls(bfft_writer *w, const bfft_schedule *s);

#endif
