/* Where a rank may run, and how many threads it uses when the user has not said. */
#ifndef BFFT_THREADS_CORES_H
#define BFFT_THREADS_CORES_H

#include <stdbool.h>
#include <stdint.h>

/* The mask has the layout of a cpu_set_t. */
typedef struct bfft_cores {
    uint64_t host;
    uint64_t mask[16];
} bfft_cores;

bfft_cores bfft_cores_of_process(void);
bool bfft_cores_overlap(const bfft_cores *a, const bfft_cores *b);
/* Lets the calling thread run on any of them. */
void bfft_cores_move_to(const bfft_cores *cores);
/* Moves this thread to any other of its cores, if it has one. It may come back. */
void bfft_cores_leave(int core);
/* How many threads the process has now; 0 if that is unknown. */
int bfft_threads_in_process(void);
/* How many threads can run at once, on this process's cores and within its container's time. */
int bfft_threads_that_fit(void);
/* Of a plan's ranks, `on_host` are on this host, and `sharers` may use this rank's cores. Both
 * count this rank too. */
int bfft_threads_default(int on_host, int sharers);

#endif
