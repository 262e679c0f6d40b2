/* How many threads a rank uses when the user has not said. */
#ifndef BFFT_SETUP_THREADS_H
#define BFFT_SETUP_THREADS_H

#include <stdbool.h>
#include <stdint.h>

/* Where a process may run. Cores past the mask wrap around. */
typedef struct bfft_cores {
    uint64_t host;
    uint64_t mask[16];
} bfft_cores;

bfft_cores bfft_cores_of_process(void);
bool bfft_cores_overlap(const bfft_cores *a, const bfft_cores *b);
/* Of a plan's ranks, `on_host` are on this host, and `sharers` may use this rank's cores. Both
 * count this rank too. */
int bfft_threads_default(int on_host, int sharers);

#endif
