/* The loops of a round. In their text, n counts a thread's items, and i says which of its arrays of
 * registers has the item. l is the item's line in the tile, j is its number in that line, u is the
 * line's unit, and c has the line's coordinates. q counts the item's values, and p is a value's
 * position in the line. */
#ifndef BFFT_KERNELS_GPU_LOOPS_H
#define BFFT_KERNELS_GPU_LOOPS_H

#include "kernels/gpu/writer.h"

/* Whether the round's loop over items stays a loop. Its items then take turns in one array. */
bool bfft_loop_is_rolled(const bfft_schedule *s, const bfft_round *round);
/* Opens the loop over a thread's items. Its index arithmetic is written so that the compiler sees
 * what stays the same from one item to the next. */
void bfft_loop_over_items(bfft_writer *w, const bfft_schedule *s, const bfft_round *round);
/* Opens the same loop, finds each item's line in a view, and skips the units past the last. */
void bfft_loop_over_lines(bfft_writer *w, const bfft_schedule *s, const bfft_round *round,
                          int side);
/* Opens the loop over an item's inputs, or over its outputs. It skips the positions that are 0 or
 * dropped. */
void bfft_loop_over_values(bfft_writer *w, const bfft_round *round, bool output);
void bfft_loop_close(bfft_writer *w);
/* Closes a loop over values, and the loop over items around it. */
void bfft_loops_close(bfft_writer *w);
/* Declares u for line l of a leg, and `across`, the line's number in that unit. */
void bfft_loop_write_unit(bfft_text *text, const bfft_schedule *s, int leg);

#endif
