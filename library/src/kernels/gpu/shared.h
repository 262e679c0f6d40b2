/* The text that passes a tile from one round to the next. */
#ifndef BFFT_KERNELS_GPU_SHARED_H
#define BFFT_KERNELS_GPU_SHARED_H

#include "kernels/gpu/writer.h"

/* Writes the type of the tile's elements, and the functions that a plane or a meeting reads it
 * with. */
void bfft_shared_write_functions(bfft_writer *w, const bfft_schedule *s);
/* Opens the loop over the inputs of an item of round k, and reads each. `part` is "re" or "im", or
 * NULL for both at once. */
void bfft_shared_loop_over_reads(bfft_writer *w, const bfft_schedule *s, int k, const char *part);
/* A last round need not hold all its values in registers. If this is true, it reads them itself,
 * just before it stores them. */
bool bfft_shared_is_read_while_storing(const bfft_schedule *s, int k);
/* Passes the tile from round k to the next. */
void bfft_shared_write_handover(bfft_writer *w, const bfft_schedule *s, int k);

#endif
