/* The work that --callbacks adds: each input element is multiplied by a real from a table.
 * BrickFFT does it in a load callback, and a peer in a sweep of its own. */
#ifndef BENCH_MULTIPLY_H
#define BENCH_MULTIPLY_H

#include "contender.h"

/* The callback for the CPU; its user pointer is the table. */
bfft_load_fn multiply_callback(const problem *p);
/* The same for a GPU. */
const char *multiply_source(const problem *p);

/* The sweep on the CPU, in place, over elements of the type that a plain transform has on `side`.
 */
void multiply_array(const contender *c, bfft_side side, void *data, void *table, int64_t count);
/* The same over the contender's one input array. */
void multiply_input(const contender *c);

#endif
